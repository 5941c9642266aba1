"""The kinds of page that a site sends in place of another, and the words by which each announces itself."""

from typing import NamedTuple


class StandIn(NamedTuple):
    name: str
    heading: str
    """A pattern for the whole of its title or heading, in lower case."""
    sentence: str
    """A pattern for a whole sentence that identifies it on a nearly empty page, whatever the heading."""
    address: str
    """A pattern for one part of its path or host."""
    most_chars: int = 700
    """A page with more content than this is not a stand-in."""


_SITE = r"(?:(?:the|this|our) )?(?:(?:web ?)?site|store|shop|service|page|system|server)"
_NOW = r"(?:currently |temporarily |briefly )?"
_DOWN = r"(?:(?:down|closed|offline|unavailable) for|under(?:going)?|in|performing) (?:\w+ ){0,2}maintenance"
_HUMAN = (
    r"(?:please |let's )?(?:verify|confirm|prove|verifying|making sure) (?:that )?you(?: are|'re) "
    r"(?:a )?(?:human|not a (?:ro)?bot).*|(?:please wait while we )?(?:check|verify)(?:ing)? your browser.*"
    r"|checking if the site connection is secure|please enable js and disable any ad blocker"
    r"|.*\b(?:sie (?:ein mensch|kein roboter) sind|sind sie ein (?:mensch|roboter)|n'êtes pas un robot"
    r"|êtes(?:-vous)? (?:un )?(?:humain|robot)|(?:eres|você é|sei) (?:un |um )?(?:essere )?(?:h?umano|robot?|robô)"
    r"|geen robot bent|nie jesteś robotem|вы не робот)\b.*|.*(?:ロボットでは(?:ない|ありません)|人机验证|로봇이 아).*"
)
_MISSING = (
    r"(?:(?:the|this|that) )?page (?:.* )?(?:(?:does not|doesn't|no longer) exists?"
    r"|(?:can ?not|can't|could not|couldn't) be found|(?:was|is)(?: not|n't) found)"
    r"|(?:we )?(?:can ?not|can't|could not|couldn't) (?:seem to )?find (?:the|this|that) page.*"
    r"|page not found|this page (?:isn't|is not|is no longer) available"
    r"|(?:(?:die|diese) (?:\w+ )?)?seite (?:.* )?(?:nicht gefunden(?: werden)?|existiert (?:leider )?nicht(?: mehr)?)"
    r"|(?:la |cette )?page (?:.* )?(?:introuvable|non trouvée|n'existe (?:pas|plus))"
    r"|(?:la |esta |a )?página (?:.* )?n(?:o|ão) (?:(?:foi )?encontrada|existe)|no se (?:encontró|encuentra) la página"
    r"|pagina (?:non trovata|niet gevonden)|nie znaleziono strony|strona nie (?:istnieje|została znaleziona)"
    r"|sid[ae]n (?:.* )?(?:inte hittas|hittades inte|ikke fun[dn]et)|stránka nenalezena|sayfa bulunamadı"
    r"|страница не (?:найдена|существует)|сторінку не знайдено|halaman tidak ditemukan|الصفحة غير موجودة"
    r"|.*ページ[がは]見つかりません.*|.*[页頁]面(?:不存在|未找到).*|找不到[页頁]面|.*페이지를 찾을 수 없습니다"
)

SIGN_IN_OR_A_TOPIC = r"anmeld(?:en|ung)|connexion|entrar|acceso(?: clientes)?|вход|protected|opening soon"
"""Headings that ordinary pages have too, such as a course's registration. They count only with a password field."""

SIGN_IN = StandIn(
    "a sign-in form",
    r"(?:please |you (?:must|need to) |\w+ )?(?:sign|log)[ -]?(?:in|on)(?:to .*| (?:to|or|with|required)\b.*)?"
    r"|(?:your )?session (?:has )?(?:expired|timed out)|(?:authentication|password) required|enter (?:the )?password"
    r"|(?:this \w+ is )?password[ -]protected|\w+-login|einloggen|bitte melden sie sich an|se connecter"
    r"|(?:connectez|identifiez)-vous.*|iniciar? sesión|accedi(?: al .*)?|inloggen|logowanie|zaloguj się|logga in"
    r"|logg? in[dn]|přihlášení|giriş yap|войти(?: в .*)?|авторизация|تسجيل الدخول|đăng nhập|ログイン|登[录入錄]|로그인"
    rf"|{SIGN_IN_OR_A_TOPIC}",
    r"(?:please|you must|you need to) (?:be )?(?:sign|log)(?:g?ed)? ?in(?: again| to (?:continue|\w+ this page))?"
    r"|your session has (?:expired|timed out)",
    r"log[_-]?[io]n|sign[_-]?in|wp-login|o?auth2?|sso|password|anmelden|connexion",
)
CAPTCHA = StandIn(
    "a captcha",
    rf"{_HUMAN}|are you (?:a )?(?:robot|human|bot)|(?:robot|bot|human|security) (?:check|verification)|(?:re|h)?captcha"
    r"|robot or human|just a moment|one moment please|one more step|request (?:blocked|rejected)|403 forbidden"
    r"|access (?:to this page has been )?denied|you have been blocked|attention required|(?:\w+ )?security checkpoint"
    r"|(?:429 )?too many requests|rate limit exceeded|client challenge|pardon our interruption|verification required"
    r"|unusual traffic.*|not available in your (?:country|region)|sicherheitsüberprüfung|einen moment bitte"
    r"|zugriff verweigert|accès refusé|acceso denegado|acesso negado|accesso negato|toegang geweigerd"
    r"|доступ (?:ограничен|запрещ[её]н)|安全验证|访问验证",
    rf"{_HUMAN}|.* detected unusual (?:traffic|activity).*|(?:enter|type) the characters you see.*",
    r"\w*captcha|blocked",
)
CONSENT_WALL = StandIn(
    "a consent wall",
    r"before you continue\b.*|we (?:value|respect|care about) your privacy|your privacy(?: choices| matters.*)?"
    r"|(?:cookie )?consent(?: required)?|(?:we use|this (?:web)?site uses|(?:please )?accept) cookies.*|cookies"
    r"|(?:cookie|privacy) (?:settings|preferences|choices)|bevor sie (?:fortfahren|zu .*)|avant de continuer.*"
    r"|(?:wir verwenden|nous utilisons des|usamos|utilizamos|utilizziamo i|wij gebruiken|мы используем) cookies?.*"
    r"|(?:datenschutz|cookie|privatsphäre)-?einstellungen|nous respectons votre vie privée"
    r"|antes de (?:continuar|ir a).*|prima di continuare.*|voordat je verdergaat.*"
    r"|cookies (?:op|on) .*|zanim przejdziesz.*",
    r".*\baccept (?:\w+ )?cookies to continue",
    r"(?:collect|cookie[_-]?)?consent|cookie[_-]?wall",
    most_chars=2500,
)
MAINTENANCE = StandIn(
    "a maintenance or error page",
    rf"(?:(?:we(?: are|'re)|{_SITE}(?: is)?) )?{_NOW}{_DOWN}\b.*"
    r"|(?:site |scheduled )?maintenance(?: mode| in progress)?"
    r"|(?:we(?: will|'ll) )?be (?:right back|back (?:soon|shortly|in a .*))|back shortly"
    rf"|(?:(?:error )?50\d )?(?:{_SITE}(?: is)? {_NOW}|temporarily )(?:unavailable|offline)"
    r"|something went wrong|an (?:unexpected )?error (?:has )?occurred|(?:500 )?internal server error"
    r"|there has been an? (?:critical )?error.*|(?:web ?)?site (?:is )?under construction|welcome to nginx"
    r"|(?:this )?account (?:has been )?suspended|this domain (?:is for sale|has expired)|we're updating the \w+"
    r"|(?:502 )?bad gateway|(?:504 )?gateway time-?out|error establishing a database connection"
    r"|(?:database|application|server) error"
    r"|you are (?:now )?in (?:line|the queue)|waiting room|wartungsarbeiten|(?:.* im )?wartungsmodus"
    r"|wir (?:sind (?:bald|gleich) wieder (?:da|für sie da)|führen (?:\w+ )?wartungsarbeiten durch)"
    r"|ein fehler ist aufgetreten|es ist ein fehler aufgetreten|une erreur (?:est survenue|s'est produite)"
    r"|maintenance en cours|nous revenons bientôt|(?:ha ocurrido|se ha producido) un error|ocorreu um erro"
    r"|(?:site |sitio |sito |estamos )?(?:en|em|in) (?:maintenance|mantenimiento|manutenção|manutenzione)"
    r"|si è verificato un errore|onderhoud aan de website|przerwa techniczna|(?:ведутся )?технические работы"
    r"|(?:ただいま|只今|現在)?メンテナンス中(?:です)?|(?:系[统統]|[网網]站)[维維][护護]中?"
    r"|(?:서비스|시스템) 점검 ?중(?:입니다)?",
    rf"(?:(?:we(?: are|'re)|(?:the|this|our) (?:web ?)?site is) )?{_NOW}{_DOWN}|something went wrong",
    r"maintenance|error|50[03]",
)
NOT_FOUND = StandIn(
    "a not-found page",
    rf"{_MISSING}|(?:(?:error|fehler|erreur|errore?|erro|błąd|ошибка) )?404(?: error)?"
    r"|(?:(?:error )?404 )?(?:(?:page|product|item|file|article) )?not found(?: 404)?"
    r"|(?:produkt|artikel) nicht gefunden|produit introuvable|producto no encontrado",
    _MISSING,
    r"404|(?:page[_-]?)?not[_-]?found",
)
STAND_INS = (SIGN_IN, CAPTCHA, CONSENT_WALL, MAINTENANCE, NOT_FOUND)
