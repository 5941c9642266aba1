"""The kinds of page that a site sends in place of another, and the words by which each announces itself."""

from typing import NamedTuple


class StandIn(NamedTuple):
    name: str
    heading: str
    """A pattern for the whole of its title or heading, in lower case."""
    sentence: str
    """A pattern for a whole sentence that gives it away on a nearly empty page, whatever the heading."""
    address: str
    """A pattern for one part of its path or host."""
    most_chars: int = 700
    """A page with more content than this has something of its own to say."""


_SITE = r"(?:(?:the|this|our) )?(?:(?:web ?)?site|store|shop|service|page|system|server)"
_NOW = r"(?:currently |temporarily |briefly )?"
_DOWN = r"(?:(?:down|closed|offline|unavailable) for|under(?:going)?|in|performing) (?:\w+ ){0,2}maintenance"
_HUMAN = r"(?:please )?(?:verify|confirm|prove|verifying) (?:that )?you(?: are|'re) (?:a )?(?:human|not a (?:ro)?bot).*"
_MISSING = (
    r"(?:(?:the|this|that) )?page (?:.* )?(?:(?:does not|doesn't|no longer) exists?"
    r"|(?:can ?not|can't|could not|couldn't) be found|(?:was|is)(?: not|n't) found)"
    r"|(?:we )?(?:can ?not|can't|could not|couldn't) find (?:the|this|that) page.*"
)

SIGN_IN = StandIn(
    "a sign-in form",
    r"(?:please |you (?:must|need to) |\w+ )?(?:sign|log)[ -]?(?:in|on)(?: (?:to|or|with|required)\b.*)?"
    r"|(?:your )?session (?:has )?(?:expired|timed out)|(?:authentication|password) required|anmelden|einloggen"
    r"|connexion|se connecter|iniciar? sesión|accedi|entrar|inloggen|logowanie|ログイン|登录|로그인",
    r"(?:please|you must|you need to) (?:be )?(?:sign|log)(?:g?ed)? ?in(?: again| to (?:continue|\w+ this page))?"
    r"|your session has (?:expired|timed out)",
    r"log[_-]?[io]n|sign[_-]?in|wp-login|o?auth2?|sso|password|anmelden|connexion",
)
CAPTCHA = StandIn(
    "a captcha",
    rf"{_HUMAN}|are you (?:a )?(?:robot|human|bot)|(?:robot|bot|human|security) (?:check|verification)|(?:re|h)?captcha"
    r"|robot or human|just a moment|one more step|checking your browser.*|access denied|request (?:blocked|rejected)"
    r"|too many requests|pardon our interruption|verification required|unusual traffic.*|sicherheitsüberprüfung",
    rf"{_HUMAN}|.* detected unusual (?:traffic|activity).*|(?:enter|type) the characters you see.*",
    r"\w*captcha|blocked",
)
CONSENT_WALL = StandIn(
    "a consent wall",
    r"before you continue\b.*|we (?:value|respect|care about) your privacy|your privacy(?: choices| matters.*)?"
    r"|(?:cookie )?consent(?: required)?|(?:we use|this (?:web)?site uses|(?:please )?accept) cookies.*|cookies"
    r"|(?:cookie|privacy) (?:settings|preferences|choices)|bevor sie (?:fortfahren|zu .*)|avant de continuer.*",
    r".*\baccept (?:\w+ )?cookies to continue",
    r"(?:collect|cookie[_-]?)?consent|cookie[_-]?wall",
    most_chars=2500,
)
MAINTENANCE = StandIn(
    "a maintenance or error page",
    rf"(?:(?:we(?: are|'re)|{_SITE}(?: is)?) )?{_NOW}{_DOWN}\b.*"
    r"|(?:site |scheduled )?maintenance(?: mode| in progress)?"
    r"|(?:we(?: will|'ll) )?be (?:right back|back (?:soon|shortly|in a .*))|back shortly"
    rf"|(?:50\d )?(?:{_SITE}(?: is)? {_NOW}|temporarily )(?:unavailable|offline)"
    r"|something went wrong|an (?:unexpected )?error (?:has )?occurred|(?:500 )?internal server error"
    r"|(?:502 )?bad gateway|error establishing a database connection|(?:database|application|server) error"
    r"|you are (?:now )?in (?:line|the queue)|waiting room|wartungs(?:arbeiten|modus)"
    r"|(?:site |sitio )?en (?:maintenance|mantenimiento)|(?:sito )?in manutenzione|メンテナンス中",
    rf"(?:(?:we(?: are|'re)|(?:the|this|our) (?:web ?)?site is) )?{_NOW}{_DOWN}",
    r"maintenance|error|50[03]",
)
NOT_FOUND = StandIn(
    "a not-found page",
    rf"{_MISSING}|(?:error )?404(?: error)?"
    r"|(?:(?:error )?404 )?(?:(?:page|product|item|file|article) )?not found(?: 404)?"
    r"|seite nicht gefunden|page (?:introuvable|non trouvée)|página no encontrada|pagina non trovata"
    r"|página não encontrada|pagina niet gevonden|страница не найдена|ページが見つかりません",
    _MISSING,
    r"404|(?:page[_-]?)?not[_-]?found",
)
STAND_INS = (SIGN_IN, CAPTCHA, CONSENT_WALL, MAINTENANCE, NOT_FOUND)
