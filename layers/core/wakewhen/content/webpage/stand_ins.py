"""Recognises what a site sends with a successful status in place of a page, such as a sign-in form."""

import re
from typing import NamedTuple
from urllib.parse import urlsplit

from wakewhen.content.html import Html
from wakewhen.content.markup import ancestors
from wakewhen.content.text import normalised
from wakewhen.content.webpage import vocabulary
from wakewhen.content.webpage.regions import regions_of


class _StandIn(NamedTuple):
    name: str
    heading: str
    """A pattern for the whole of its title or heading."""
    address: str
    """A pattern for one part of its path or host."""
    control: str | None = None
    """A selector for what it asks the visitor to use."""
    most_chars: int = 700
    """A page with more content than this has something of its own to say."""


_SITE = r"(?:(?:the|this|our) )?(?:(?:web ?)?site|store|shop|service|page|system|server)"
_WE_ARE = rf"(?:we(?: are|'re)|{_SITE}(?: is)?)"
_STAND_INS = (
    _StandIn(
        "a sign-in form",
        r"(?:please |you (?:must|need to) |\w+ )?(?:sign|log)[ -]?(?:in|on)(?: (?:to|or|with|required)\b.*)?"
        r"|(?:your )?session (?:has )?(?:expired|timed out)|(?:authentication|password) required|anmeld(?:en|ung)"
        r"|einloggen|connexion|se connecter|iniciar? sesión|accedi|entrar|inloggen|logowanie"
        r"|вход|ログイン|登录|로그인",
        r"log[_-]?[io]n|sign[_-]?in|wp-login|o?auth2?|sso|password|anmelden|connexion",
        "input[type=password], input[autocomplete*=username]",
    ),
    _StandIn(
        "a captcha",
        r"are you (?:a )?(?:robot|human|bot)|(?:robot|bot|human|security) (?:check|verification)|(?:re|h)?captcha\b.*"
        r"|(?:please )?(?:verify|confirm|prove|verifying) (?:that )?you(?: are|'re) (?:a )?(?:human|not a (?:ro)?bot).*"
        r"|robot or human|just a moment|one more step|checking your browser.*|access denied"
        r"|request (?:blocked|rejected)"
        r"|too many requests|pardon our interruption|verification required|unusual traffic.*|sicherheitsüberprüfung",
        r"\w*captcha|challenge|blocked",
        ".g-recaptcha, .h-captcha, .cf-turnstile, input[name*=captcha i], iframe[src*=captcha]",
    ),
    _StandIn(
        "a consent wall",
        r"before you continue\b.*|we (?:value|respect|care about) your privacy|your privacy(?: choices| matters.*)?"
        r"|(?:cookie )?consent(?: required)?|(?:we use|this (?:web)?site uses|(?:please )?accept) cookies.*|cookies"
        r"|(?:cookie|privacy) (?:settings|preferences|choices)|bevor sie (?:fortfahren|zu .*)|avant de continuer.*",
        r"(?:collect|cookie[_-]?)?consent|cookie[_-]?wall",
        most_chars=2500,
    ),
    _StandIn(
        "a maintenance or error page",
        rf"(?:{_WE_ARE} )?(?:currently |temporarily )?(?:(?:down|closed|offline) for|under(?:going)?|in|performing) "
        r"(?:\w+ )?maintenance\b.*|(?:site |scheduled )?maintenance(?: mode| in progress)?"
        r"|(?:we(?: will|'ll) )?be (?:right back|back (?:soon|shortly|in a .*))|back (?:soon|shortly)"
        rf"|(?:50\d )?{_SITE}(?: is)? (?:currently |temporarily )?(?:unavailable|offline)|briefly unavailable\b.*"
        r"|something went wrong|an (?:unexpected )?error (?:has )?occurred|(?:500 )?internal server error"
        r"|(?:502 )?bad gateway|error establishing a database connection|(?:database|application|server) error"
        r"|you are (?:now )?in (?:line|the queue)|waiting room|wartungs(?:arbeiten|modus)"
        r"|(?:site |sitio )?en (?:maintenance|mantenimiento)|(?:sito )?in manutenzione|メンテナンス中",
        r"maintenance|error|50[03]",
    ),
    _StandIn(
        "a not-found page",
        r"(?:error )?404(?: error)?|(?:(?:error )?404 )?(?:(?:page|product|item|file|article) )?not found(?: 404)?"
        r"|(?:the|this|that) page (?:.* )?(?:does not|doesn't|no longer) exists?|nothing (?:was )?found"
        r"|(?:(?:the|this|that) )?page (?:.* )?(?:can ?not|can't|could not|couldn't) be found"
        r"|we (?:can ?not|can't|could not|couldn't) find (?:the|this|that) page.*|seite nicht gefunden"
        r"|page (?:introuvable|non trouvée)|página no encontrada|pagina non trovata|página não encontrada"
        r"|pagina niet gevonden|страница не найдена|ページが見つかりません",
        r"404|(?:page[_-]?)?not[_-]?found",
    ),
)
_SIGN_IN, _CAPTCHA, _CONSENT_WALL = _STAND_INS[:3]
_HEADINGS = re.compile("|".join(f"({kind.heading})" for kind in _STAND_INS))
_SEPARATOR = re.compile(r" [-–—·•/»]+ |[|:.!?] ")
_FILLER = re.compile(r"^(?:oops|whoops|uh oh|sorry|we're sorry)\W+|[,()…]|[.!?]+$")
_HOME = re.compile(r"(?:/[a-z]{2}(?:[-_][a-z]{2})?)?(?:/(?:home|(?:index|default)\.\w+))?/?", re.IGNORECASE)
_REFRESH = re.compile(r"\s*(\d{1,9})[\d.]*\s*[;,\s]\s*(?:url\s*=\s*)?['\"]?([^'\"]+)", re.IGNORECASE)
_HEADING_CHARS = 200
_BARE_CHARS = 200
_FORWARD_SECONDS = 10


def stand_in(html: Html, watched_url: str) -> str | None:
    """What the reply is, such as "a captcha", if it is not the page that was asked for."""
    redirected = html.url != watched_url
    if redirected and _leads_home(watched_url, html.url):
        return "the site's home page"
    title, heading = _text(html, "title"), _text(html, "h1") or _text(html, "h2")
    by_title, by_heading = _announced_by(title), _announced_by(heading)
    if by_heading and re.search(r"\bstatus\b", f"{title} {urlsplit(watched_url)[1:3]}"):
        # On a status page, "Down for maintenance" is the news.
        return None
    kind = by_title or by_heading or (_at_address(html.url) if redirected else None)
    kind = kind or (None if heading else _bare_stand_in(html))
    if kind is None or kind is _at_address(watched_url):
        return None
    content = normalised(" ".join(text for text, left_out in regions_of(html) if not left_out))
    if len(content) > kind.most_chars or (kind is not _CONSENT_WALL and re.search(r"[$€£]\s?\d|\d\s?€", content)):
        return None
    if kind is _SIGN_IN and not (by_title or redirected) and _text(html, "h1") != heading and title:
        # A sign-in box has a small heading of its own.
        return None
    if kind is _CONSENT_WALL and not vocabulary.ACCEPT.search(_buttons(html)):
        return None
    return kind.name


def forwarding_address(html: Html) -> str | None:
    """Where a meta refresh sends the visitor. One that waits on a page with content is a time-out, and is ignored."""
    meta = html.first("meta[http-equiv=refresh i]")
    refresh = _REFRESH.match(meta.attrs.get("content") or "") if meta else None
    if meta is None or refresh is None:
        return None
    seconds, target = int(refresh[1]), html.absolute(meta, refresh[2]).partition("#")[0]
    if target == html.url or not target.startswith(("http://", "https://")):
        return None
    return target if seconds <= 1 or (seconds <= _FORWARD_SECONDS and html.shows_under(3 * _BARE_CHARS)) else None


def _text(html: Html, selector: str) -> str:
    node = html.first(selector)
    hidden = node is None or (selector != "title" and html.conceals(node))
    return "" if node is None or hidden else normalised(node.text(separator=" ")[: 10 * _HEADING_CHARS]).lower()


def _announced_by(heading: str) -> _StandIn | None:
    """A heading has to say just that: "Maintenance kit" and "How to fix a 404 error" announce nothing."""
    for part in _SEPARATOR.split(heading[:_HEADING_CHARS].replace("’", "'")):
        if found := _HEADINGS.fullmatch(_FILLER.sub("", part).strip()):
            return _STAND_INS[(found.lastindex or 1) - 1]
    return None


def _at_address(url: str) -> _StandIn | None:
    address = urlsplit(url)
    parts = [(address.hostname or "").partition(".")[0], *re.split("[/.]", address.path.lower())]
    return next((kind for kind in _STAND_INS if any(re.fullmatch(kind.address, part) for part in parts)), None)


def _bare_stand_in(html: Html) -> _StandIn | None:
    """One that has no heading, and is only a form or a sentence."""
    if not html.shows_under(_BARE_CHARS):
        return None
    for kind in (_SIGN_IN, _CAPTCHA):
        if control := html.first(kind.control or ""):
            form = next((node for node in ancestors(control) if node.tag == "form"), control)
            return kind if len(normalised(html.text(form))) * 2 >= len(normalised(html.whole_text())) else None
    return _announced_by(normalised(html.whole_text()).lower())


def _buttons(html: Html) -> str:
    buttons = html.select("button, input[type=submit], a[role=button], a[class*=btn], a[class*=button]")
    return " ".join(node.attrs.get("value") or "" if node.tag == "input" else node.text() for node in buttons)


def _leads_home(watched_url: str, final_url: str) -> bool:
    """A page that leads to the top of another host has moved there."""
    watched, final = urlsplit(watched_url), urlsplit(final_url)
    same_site = watched.netloc.removeprefix("www.") == final.netloc.removeprefix("www.")
    names_a_page = re.search(r"(?:^|&)(?:p|id|page|page_id|product\w*|title)=", final.query)
    return same_site and not names_a_page and bool(_HOME.fullmatch(final.path)) and not _HOME.fullmatch(watched.path)
