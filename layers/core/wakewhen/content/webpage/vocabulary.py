"""The words by which the parts of a page are recognised: in the names of elements, and in their text."""

import re


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})\b", re.IGNORECASE)


# Classes and ids.
NAVIGATION = _words(r"\w*nav|nav(?:bar|igation|box|links?|menu)|breadcrumbs?|toc|table-of-contents|share|sharing")
MENU = _words(r"\w*menu|menubar|dropdown|social|tooltip")
HEADER = _words(r"header|masthead|top-?bar")
FOOTER = _words(r"\w*footer|colophon|copyright")
SIDEBAR = _words(r"side-?bar|widget-area|(?:left|right|side)-rail")
TEASERS = _words(
    r"related(?!-(?:doc|download|file|attach))|recommendations|up-?sells?|cross-?sells?|recently-viewed|most-read"
)
PROMOTION = _words(r"newsletter-(?:signup|sign-up|form|box)|advertisement|adsbygoogle|ad-slot|taboola|outbrain")
ITEM = _words(r"card|item|product|panel|table|row|entry|post|article|event|listing|tile|offer|plan|modal|form")
ALERT = _words(r"alerts?|announcements?|emergency|outage|notice|warning")
CONSENT = _words(r"cookies?\w*|consent|gdpr|cmp|cc-window")
CONSENT_NOTICE = _words(
    r"(?:cookies?|consent|gdpr)-?(?:banner|bar|consent|popup|modal|dialog|message|law-info)"
    r"|onetrust-(?:consent|banner)|cybot-cookiebot|didomi|usercentrics"
)

# Text.
ABOUT_COOKIES = re.compile(r"cookie|consent|einwillig|traceurs", re.IGNORECASE)
USES_COOKIES = _words(
    r"(?:uses?|using|verwende[nt]|nutz(?:t|en)|utilis\w+|utiliz\w+|usa\w*|gebruik\w*) (?:\w+ ){0,2}cookies?"
)
ACCEPT = _words(
    r"accept\w*|agree|allow|reject|decline|got it|ok|okay|akzeptieren|zustimmen|einverstanden|ablehnen|refuser"
    r"|aceptar|acepto|accett\w+|aceitar|akkoord|akceptuj\w*"
)
OFFER = re.compile(
    r"[$€£¥₹₽₩] ?\d|\d ?(?:[$€£₽円元]|(?:kr|zł|Kč|CHF|EUR|USD|GBP)\b)"
    r"|\b(?:sold out|(?:in|out of) stock|add to (?:cart|basket|bag)|(?:un)?available|fully booked|waitlist|deadline"
    r"|(?:book|buy|apply|register) now|(?:seats|places|spots|tickets) left|closed|cancell?ed"
    r"|ausverkauft|auf lager|in den warenkorb|épuisé|en stock|agotado|esaurito)\b",
    re.IGNORECASE,
)
"""A price, or whether something can be had."""
COPYRIGHT = re.compile(r"©|\bcopyright \d|all rights reserved", re.IGNORECASE)
SMALL_PRINT = re.compile(
    rf"{COPYRIGHT.pattern}|privacy|\bterms\b|imprint|impressum|datenschutz"
    r"|mentions légales|aviso legal",
    re.IGNORECASE,
)
