"""The words by which the parts of a page are recognised: in the names of elements, and in their text."""

import re


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})\b", re.IGNORECASE)


# Classes and ids.
NAVIGATION = _words(
    r"\w*nav|nav(?:bar|igation|box|links?|menu)|breadcrumbs?|toc(?!-backref)|table-of-contents|share(?!-price)|sharing"
)
TABS = _words(r"tabs")
HERO = _words(r"hero|jumbotron")
BUTTON = _words(r"btn|button|cta")
MENU = _words(r"\w*menu|menubar|dropdown|social|tooltip")
HEADER = _words(r"header|masthead|top-?bar")
FOOTER = _words(r"\w*footer|colophon|copyright")
SIDEBAR = _words(r"side-?bar|widget-area|(?:left|right|side)-rail")
FACTS = _words(r"job|vacancy|event|course|ticket|issue|package|release|details?|facts|footnotes?|admonition")
"""A box with such a name is about the page's subject, wherever it is."""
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
COUNT = re.compile(r"\d")
WORD = re.compile(r"[^\W\d]{3}|[^\W\0-\u2e7f]")
ABOUT_COOKIES = re.compile(r"cookie|consent|einwillig|traceurs", re.IGNORECASE)
USES_COOKIES = _words(
    r"(?:uses?|using|verwende[nt]|nutz(?:t|en)|utilis\w+|utiliz\w+|usa\w*|gebruik\w*) (?:\w+ ){0,2}cookies?"
)
ACCEPT = _words(
    r"accept\w*|agree|allow|reject|decline|got it|ok|okay|akzeptieren|zustimmen|einverstanden|ablehnen|refuser"
    r"|aceptar|acepto|accett\w+|aceitar|akkoord|akceptuj\w*|zgadzam|godkänn\w*|souhlasím|принять|согласен|kabul|同意\w*|동의"
)
PRICE = re.compile(r"[$€£¥₹₽₩] ?\d|\d ?(?:[$€£₽円元원]|(?:kr|zł|Kč|CHF|EUR|USD|GBP)\b)", re.IGNORECASE)
OFFER = re.compile(
    rf"{PRICE.pattern}"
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
