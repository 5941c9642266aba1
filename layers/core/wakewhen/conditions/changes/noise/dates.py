"""Relative times and copyright years, which change although nobody has touched the page."""

import re
from collections.abc import Iterator, Sequence

from wakewhen.content import regexes

_AGO = (
    r"(?:(?:about|almost|over|less than|more than) )?"
    r"(?:(?:\d{1,4}(?:\.\d)?\+? ?|(?:an?|a few|a couple of|few|several|one"
    r"|two|three|four|five|six|seven|eight|nine|ten) )"
    r"(?:s|m|h|d|w|mo|y|(?:second|sec|minute|min|hour|hr|day|week|wk|month|year|yr|moment)s?)\.?,? (?:and )?){1,4}ago"
)
_TIME_LIMIT = r"(?P<limit>\b(?:more than|less than|at least) \d+ (?:day|week|month|year)s ago(?=[.,?]| (?!by\b)[a-z]))"
"""States a rule, as in "not if bought more than 30 days ago.", and so is kept."""
_UNIT = (
    r"(?:(?:se[kcg][ou]{1,2}nd|minu+t|stund|monat|jahr|woche|tag|heure|jour|semaine|semana|settiman|hora|d[ií]a|giorn"
    r"|m[eê]s|a[nñ]+[oi]|instant|moment|dag|maand|timm?|veck|uke|uge|m[aå]n[ae]d)(?:e[nrs]?|[aoi]s?|[ae]r|s)?"
    r"|mois|ans?|or[ae]|uur|uren|week|weken|jaar|år|sek|sec|min|std|[hjd])\b\.?"
)
_COUNT = r"(?:\d{1,3}|eine[mr]|wenigen|quelques|un[aeo]?s?|uma?|ee?n|ett?)"
_STAMP = r"(?:updated|modified|edited|posted|published|checked|reviewed|active|seen|added|aktualisiert|mis à jour)"
_JUST_NOW = r"(?:moments|seconds) ago|just now|gerade eben|soeben|à l['’]instant|только что|刚刚|剛剛|たった今|방금 전"
_RELATIVE_TIME = "|".join(
    [
        rf"\b(?:{_AGO}|{_JUST_NOW})\b",
        rf"\b(?:vor|il y a|hace|há) (?:etwa |environ |cerca de )?{_COUNT} {_UNIT}(?! d['’]| de [a-zé])",
        rf"\b{_COUNT} {_UNIT} (?:fa|geleden|atrás|sedan|siden)\b",
        r"\b(?:\d{1,3} )?(?:сек|мин|хвилин|час|дн|день|недел|тижн|мес|місяц|год|лет|р[іо]к)\w{0,4}\.? (?:назад|тому)\b",
        r"\b(?:\d{1,3} )?(?:sek|min|godz|dni|dzień|tydzień|tygod|mies|rok|lat)\w{0,5}\.? temu\b",
        r"\bpřed (?:\d{1,3} )?(?:sekund|minut|hodin|dn|týdn|měsíc|rok|let)(?:ami|ou|em|[yi])\b",
        r"\b\d{1,3} (?:saniye|dakika|saat|gün|hafta|ay|yıl) önce\b(?! \w)",
        r"\b\d{1,3} \w{3,9} (?:sitten|yang lalu|trước(?! \w))",
        r"منذ \d{1,3} (?:ثان|ثوان|دق|ساع|يوم|أيام|أس|أشهر|شهر|سن)\w*",
        # With "until" or "by" after it, it is a deadline.
        r"\d{1,3} ?(?:秒|分钟|分鐘|分|小时|小時|時間|天|日|周|週間|个月|個月|か月|ヶ月|年)前(?!まで|から|以[降前])",
        r"\d{1,3}(?:초|분|시간|일|주|개월|년) 전(?!까지|부터)",
    ]
)
# These words are content ("Closed today") unless they date something, or are all that a line says.
_DAY = r"(?:today|yesterday|last (?:week|month|year)|this (?:week|month)|heute|(?:vor)?gestern|aujourd['’]hui|hier)"
_PAST = r"last (?:week|month|year)|(?:vor)?gestern|ayer|ieri|ontem"
_DATED = (
    rf"(?P<stamp>\b{_STAMP}:? ){_DAY}\b|\byesterday\b|(?:^|(?<=[·•|] ))(?:{_PAST})(?=$| [·•|])"
    rf"|\b{_DAY}(?=(?:,| at| um| à) \d\d?[:h]\d\d)"
)
_YEARS = r"(?:19|20)\d\d(?: ?[-–—,] ?(?:19|20)?\d\d){0,9}\b(?! ?(?:[$€£]|USD|EUR|GBP))"
_OWNER = r"(?:[©ⓒ]|\bcopyright\b(?! (?:act|law|directive|policy)))(?:[^\d.]|\.(?! \D)){0,40}?"
_COPYRIGHT = (
    rf"(?P<owner>{_OWNER}|\(c\) ?)(?<! in )(?<! until ){_YEARS}|\b{_YEARS}(?= ?©|[^\d]{{0,40}}all rights reserved)"
)
_MOVING = f"(?i){_TIME_LIMIT}|{_RELATIVE_TIME}|{_DATED}|{_COPYRIGHT}"
"""Compiled on first use, since that is slow."""
_HINT = re.compile(
    r"ago\b|just now|today|yesterday|(?:last|this) (?:week|month|year)|©|ⓒ|copyright|\(c\) ?\d|rights reserved"
    r"|gerade eben|soeben|vor (?:\d|e|wenigen)|heute|gestern|il y a|l.instant|aujourd|hier\b|hace |ayer\b|há |atrás"
    r"|ontem\b| fa\b|ieri\b|geleden|назад|тому|только что|temu|před |sedan|siden|sitten|önce|yang lalu|trước|منذ"
    r"|前|刚刚|剛剛|たった今| 전"
)
"""Words of which one is in or beside every match of `_MOVING`. They are far quicker to search for."""
_REST_OF_HINTED_LINE = "(?:" + _HINT.pattern.replace(r"\d", r"[^\0-/:-\x7f]") + ").*"
"""The hints for RE2, which is quicker on a long text. It knows only ASCII digits, so any non-ASCII may be one."""
_SHORT_TEXT = 2000
"""Up to this many characters, loading RE2 is not worth its time."""
_REACH = 100
"""How far from a hint a date is looked for."""


def undated_lines(lines: Sequence[str]) -> dict[int, str]:
    """Return `without_moving_dates` of each line that has such a date, by the line's index."""
    indexes = _with_hints(lines) if sum(map(len, lines)) > _SHORT_TEXT else range(len(lines))
    return {index: undated for index in indexes if (undated := without_moving_dates(lines[index])) != lines[index]}


def without_moving_dates(line: str) -> str:
    """Replace each relative time and copyright year with one fixed character."""
    spans: list[list[int]] = []
    for hint in _HINT.finditer(_lowered(line)):
        if not spans or hint.start() - _REACH > spans[-1][1]:
            spans.append([max(hint.start() - _REACH, 0), 0])
        spans[-1][1] = hint.end() + _REACH
    parts, copied = [], 0
    for start, end in spans:
        for date in re.compile(_MOVING).finditer(line, start, end):
            parts += [line[copied : date.start()], date["limit"] or f"{date['stamp'] or date['owner'] or ''}⌚"]
            copied = date.end()
    return "".join(parts) + line[copied:]


def _with_hints(lines: Sequence[str]) -> Iterator[int]:
    """Yield the index of each line that may have a hint, from one search of them all."""
    text = _lowered("\n".join(lines)).encode()
    index = position = 0
    for hint in regexes.compiled(_REST_OF_HINTED_LINE).finditer(text):
        index += text.count(b"\n", position, hint.start())
        position = hint.start()
        yield index


def _lowered(text: str) -> str:
    """Return the text in lower case and of the same length. Only "İ" would become two characters."""
    return text.replace("İ", "i").lower()
