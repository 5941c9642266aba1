"""Recognises what a site sends with a successful status in place of a page: a stand-in, or a meta refresh.

A real page that is taken for a stand-in blinds its watch. So a stand-in must announce itself, and say little else.
"""

import re
from urllib.parse import urlsplit

from selectolax.lexbor import LexborNode

from wakewhen.content.html import Html
from wakewhen.content.markup import ancestors
from wakewhen.content.text import lines_of, normalised
from wakewhen.content.webpage import vocabulary
from wakewhen.content.webpage.regions import regions_of
from wakewhen.content.webpage.stand_in_kinds import (
    CAPTCHA,
    CONSENT_WALL,
    MAINTENANCE,
    SIGN_IN,
    SIGN_IN_OR_A_TOPIC,
    STAND_INS,
    StandIn,
)

_HEADINGS = "|".join(f"({kind.heading})" for kind in STAND_INS)
"""Left for `re` to compile on first use, since that is slow and a quiet check does not need it."""
_SEPARATOR = re.compile(r" [-–—·•/»]+ |[|:.!?] |[｜。]")
_FILLER = re.compile(r"^(?:oops|whoops|uh oh|hmm|sorry|we're sorry)\W+(?:but )?|[,()…]|[.!?！？]+$")
_GREETING = re.compile(r"welcome(?: back)?\W*|(?:members?|customers?|staff)(?: only| area)|(?:my|your) account")
_COULD_BE_A_TOPIC = re.compile(r"\b(?:(?:scheduled )?maintenance|waiting room|wartungsarbeiten|технические работы)$")
_APOLOGY = re.compile(
    r"\b(?:back|soon|shortly|sorry|again|later|down|unavailable|offline|currently|patience|wait"
    r"|bald|kürze|später|wieder|derzeit|zurzeit|verständnis|geduld|скоро|позже|извинения|недоступен)\b"
)
_REPORTS_TROUBLE = re.compile(r"\b(?:status|uptime|incidents?)\b|#\d")
_FOR_SALE = re.compile(r"\b(?:sold out|(?:in|out of) stock|add to (?:cart|basket|bag))\b")
_PASSWORD = "input[type=password]"
_CAPTCHA = "div:is(.g-recaptcha, .h-captcha, .cf-turnstile), input[name*=captcha i], iframe[src*=captcha]"
_FIELDS = "textarea, select, input:not([type=hidden], [type=submit], [name*=captcha i])"
_HOME = re.compile(r"(?:/[a-z]{2}(?:[-_][a-z]{2})?)?(?:/(?:home|(?:index|default)\.\w+))?/?", re.IGNORECASE)
_REFRESH = re.compile(
    r"""\s*(?P<seconds>\d{1,9})[\d.]*+(?>\s*[;,]|\s)\s*+(?:url\s*=\s*+)?+(?P<url>'[^']*|"[^"]*|[^'"].*)""",
    re.IGNORECASE,
)
_HEADING_CHARS = 200
_SMALL_CHARS = 400
_LOGO_CHARS = 12
_FORWARD_SECONDS = 10


def stand_in(html: Html, watched_url: str) -> str | None:
    """Return what the reply is, such as "a captcha", or None if it is the page that was asked for."""
    redirected = html.url != watched_url
    if redirected and _leads_home(watched_url, html.url):
        return "the site's home page"
    title, headings = _lower_text(html.first("title")), _headings(html)
    by_title, by_heading = _announced_by(title, html), _announced_by(headings[0], html) if headings else None
    if by_heading is SIGN_IN and not (
        all(_announced_by(each, html) for each in headings) and (html.first("h1") or not title)
    ):
        # The heading is only that of a sign-in box on an ordinary page.
        by_heading = None
    # The 404 in /builds/404 is an id, not a status.
    by_address = _at_address(re.sub(r"(?<=/)(?!error)[a-z]{3,}/\d+", "", html.url)) if redirected else None
    kind = by_title or by_heading or by_address or _by_small_content(html, headings)
    if kind is None or kind is _at_address(watched_url):
        return None
    if kind is MAINTENANCE and _REPORTS_TROUBLE.search(" ".join([title, *headings, *urlsplit(watched_url)[1:3]])):
        # On a status page or in a bug report, "Down for maintenance" is the news.
        return None
    certain = [by_title, by_heading, by_address].count(kind) > 1
    return kind.name if _says_little_else(html, kind, headings[0] if headings else title, certain) else None


def forwarding_address(html: Html) -> str | None:
    """Return where a meta refresh leads. A slow one on a page with content is a session time-out, and is ignored."""
    meta = html.first("meta[http-equiv=refresh i]")
    refresh = _REFRESH.match(meta.attrs.get("content") or "") if meta else None
    if meta is None or refresh is None:
        return None
    seconds, link = int(refresh["seconds"]), refresh["url"].strip("'\" ")
    target = html.absolute(meta, link).partition("#")[0]
    if not link or target == html.url or not target.startswith(("http://", "https://")):
        return None
    return target if seconds <= 1 or (seconds <= _FORWARD_SECONDS and html.shows_under(_SMALL_CHARS)) else None


def _lower_text(node: LexborNode | None) -> str:
    return normalised(node.text(separator=" ")).lower()[:_HEADING_CHARS] if node else ""


def _headings(html: Html) -> list[str]:
    """Return the first few headings of the highest level that the page has, leaving out the site's logo."""
    for selector in ("main h1", "h1:not(:has(a[href='/']), a[href='/'] *)", "h2"):
        shown = (node for node in html.select(selector)[:5] if not any(map(html.conceals, (node, *ancestors(node)))))
        if found := list(filter(None, map(_lower_text, shown))):
            return found
    return []


def _clauses(text: str) -> list[str]:
    return [_FILLER.sub("", part).strip() for part in _SEPARATOR.split(text.replace("’", "'"))]


def _announced_by(heading: str, html: Html) -> StandIn | None:
    """Return the kind that a whole clause of the heading names. "Maintenance kit" names none."""
    found = next(filter(None, (re.fullmatch(_HEADINGS, clause) for clause in _clauses(heading))), None)
    if found is None or (re.fullmatch(SIGN_IN_OR_A_TOPIC, found[0]) and not html.first(_PASSWORD)):
        return None
    return STAND_INS[(found.lastindex or 1) - 1]


def _at_address(url: str) -> StandIn | None:
    address = urlsplit(url)
    parts = [(address.hostname or "").partition(".")[0], *re.split("[/.]", address.path.lower())]
    return next((kind for kind in STAND_INS if any(re.fullmatch(kind.address, part) for part in parts)), None)


def _by_small_content(html: Html, headings: list[str]) -> StandIn | None:
    """Recognise a nearly empty stand-in by one of its sentences, or by its being only a form."""
    if not html.shows_under(_SMALL_CHARS):
        return None
    lines = lines_of(html.whole_text().lower())
    clauses = [clause for line in lines for clause in _clauses(line)]
    password = html.first(_PASSWORD)
    for kind in STAND_INS:
        if any(re.fullmatch(kind.sentence, clause) for clause in clauses) and (kind is not SIGN_IN or password):
            return kind
    if (form := _form_of(html.first(_CAPTCHA))) and not form.css_first(_FIELDS):
        return CAPTCHA
    if form := _form_of(password):
        only_form = not headings and len(" ".join(lines)) - len(normalised(html.text(form))) < _LOGO_CHARS
        return SIGN_IN if only_form or (headings and all(map(_GREETING.fullmatch, headings))) else None
    if not headings and {reason for text, reason in regions_of(html) if text.strip()} == {"consent"}:
        return CONSENT_WALL
    return None


def _form_of(control: LexborNode | None) -> LexborNode | None:
    return next((node for node in ancestors(control) if node.tag == "form"), None) if control else None


def _says_little_else(html: Html, kind: StandIn, heading: str, certain: bool) -> bool:
    """Whether the page has little content of its own. If two signs agree (`certain`), it may have more."""
    content = normalised(" ".join(text for text, left_out in regions_of(html) if not left_out)).lower()
    if len(content) > kind.most_chars * (4 if certain else 1):
        return False
    if kind is CONSENT_WALL:
        buttons = html.select("button, input[type=submit], a[role=button], a[class*=btn], a[class*=button]")
        return any(vocabulary.ACCEPT.search(f"{node.text()} {node.attrs.get('value')}") for node in buttons)
    below = content.partition(heading)[2] if heading and heading in content else content
    if kind is MAINTENANCE and _COULD_BE_A_TOPIC.match(heading) and below and not _APOLOGY.search(below):
        return False
    # One price, or an old and a new one, make it a product with an odd name.
    offers = len(vocabulary.PRICE.findall(below)) or len(_FOR_SALE.findall(below))
    return not 1 <= offers <= 2


def _leads_home(watched_url: str, final_url: str) -> bool:
    """Whether a page redirects to its own site's home page. One that leads to another host's has moved there."""
    watched, final = urlsplit(watched_url), urlsplit(final_url)
    same_site = watched.netloc.removeprefix("www.") == final.netloc.removeprefix("www.")
    names_a_page = re.search(r"(?:^|&)(?:p|id|page|page_id|product\w*|title)=", final.query)
    return same_site and not names_a_page and bool(_HOME.fullmatch(final.path)) and not _HOME.fullmatch(watched.path)
