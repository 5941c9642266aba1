"""The words by which the parts of a page are recognised: in the names of elements, and in their text."""

import re
from typing import Literal, TypeAlias

Hint: TypeAlias = Literal[
    "navigation", "tabs", "hero", "button", "menu", "header", "footer", "sidebar", "facts", "teasers", "promotion",
    "item", "alert", "consent", "consent_notice",
]  # fmt: skip
"""What an element's class or id suggests that it is."""


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})\b", re.IGNORECASE)


_HINTS: dict[Hint, str] = {
    "navigation": r"\w*nav|nav(?:bar|igation|box|links?|menu)|breadcrumbs?|toc(?!-backref)|table-of-contents"
    r"|share(?!-price)|sharing",
    "tabs": r"tabs",
    "hero": r"hero|jumbotron",
    "button": r"btn|button|cta",
    "menu": r"\w*menu|menubar|dropdown|social|tooltip",
    "header": r"header|masthead|top-?bar",
    "footer": r"\w*footer|colophon|copyright",
    "sidebar": r"side-?bar|widget-area|(?:left|right|side)-rail",
    # A box with such a name is about the page's subject, wherever it is.
    "facts": r"job|vacancy|event|course|ticket|issue|package|release|details?|facts|footnotes?|admonition",
    "teasers": r"related(?!-(?:doc|download|file|attach))|recommendations|up-?sells?|cross-?sells?|recently-viewed"
    r"|most-read",
    "promotion": r"newsletter-(?:signup|sign-up|form|box)|advertisement|adsbygoogle|ad-slot|taboola|outbrain",
    "item": r"card|item|product|panel|table|row|entry|post|article|event|listing|tile|offer|plan|modal|form",
    "alert": r"alerts?|announcements?|emergency|outage|notice|warning",
    "consent": r"cookies?\w*|consent|gdpr|cmp|cc-window",
    "consent_notice": r"(?:cookies?|consent|gdpr)-?(?:banner|bar|consent|popup|modal|dialog|message|law-info)"
    r"|onetrust-(?:consent|banner)|cybot-cookiebot|didomi|usercentrics",
}
_HINT_PATTERNS = {hint: re.compile(rf"\b(?:{pattern})\b") for hint, pattern in _HINTS.items()}
_ANY_HINT = re.compile(rf"\b(?:{'|'.join(_HINTS.values())})\b")


def hints_in(name: str) -> list[Hint]:
    """Return the hints in a class or id, which is given as lower-case words joined by hyphens."""
    # Most names have none, and one search shows that.
    return [hint for hint, pattern in _HINT_PATTERNS.items() if pattern.search(name)] if _ANY_HINT.search(name) else []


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
"""A price, or words about whether something is available."""
COPYRIGHT = re.compile(r"©|\bcopyright \d|all rights reserved", re.IGNORECASE)
SMALL_PRINT = re.compile(
    rf"{COPYRIGHT.pattern}|privacy|\bterms\b|imprint|impressum|datenschutz"
    r"|mentions légales|aviso legal",
    re.IGNORECASE,
)
