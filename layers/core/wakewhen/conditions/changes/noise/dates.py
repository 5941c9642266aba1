"""Relative times and copyright years, which change although nobody has touched the page."""

import re

_AGO = (
    r"(?:(?:about|almost|over|less than|more than) )?"
    r"(?:(?:\d{1,3}(?:\.\d)?\+? ?|(?:an?|a few|a couple of|few|several|one"
    r"|two|three|four|five|six|seven|eight|nine|ten) )"
    r"(?:s|m|h|d|w|mo|y|(?:second|sec|minute|min|hour|hr|day|week|wk|month|year|yr|moment)s?)\.?,? (?:and )?){1,4}ago"
)
_UNITS = (
    r"se[kcg][ou]{1,2}nd|min|stund|std|heure|hora|or[ae]\b|uur|tag|jour|d[ií]a|dag|giorn|woche|sema[in]|settiman|we[ek]"
    r"|monat|mois|m[eê]s|maand|jahr|jaar|ans?\b|a[nñ]+[oi]|instant"
)
_COUNT = r"(?:\d{1,3}|eine[mr]|wenigen|quelques|un[aeo]?s?|uma?|een)"
_STAMP = r"(?:updated|modified|edited|posted|published|checked|reviewed|active|seen|added|aktualisiert|mis à jour)"
_RELATIVE_TIME = "|".join(
    [
        rf"\b(?:{_AGO}|(?:moments|seconds) ago|just now|gerade eben|soeben|à l['’]instant)\b",
        rf"\b(?:vor|il y a|hace|há) (?:etwa |environ |cerca de )?{_COUNT} (?:{_UNITS})\w*",
        rf"\b{_COUNT} (?:{_UNITS})\w* (?:fa|geleden|atrás)\b",
        r"\b\d{1,3} \w{1,8}\.? (?:назад|temu|sedan|siden|önce)\b",
        r"\d{1,3} ?(?:秒|分钟|分鐘|分|小时|小時|時間|天|日|周|週間|个月|か月|ヶ月)前",
        r"\d{1,3}(?:초|분|시간|일|주|개월) 전",
    ]
)
# These words are content ("Closed today") unless they date something, or are all that a line says.
_DAY = r"(?:today|yesterday|last (?:week|month|year)|this (?:week|month)|heute|(?:vor)?gestern|aujourd['’]hui|hier)"
_PAST = r"last (?:week|month|year)|(?:vor)?gestern|ayer|ieri|ontem"
_DATED = rf"(?P<stamp>\b{_STAMP}:? ){_DAY}\b|\byesterday\b|(?:^|(?<=[·•|] ))(?:{_PAST})(?=$| [·•|])"
_YEARS = r"(?:19|20)\d\d(?: ?[-–—,] ?(?:19|20)?\d\d){0,9}\b"
_COPYRIGHT = (
    rf"(?P<owner>(?:©|\bcopyright\b(?! (?:act|law|directive|policy)))[^\d.]{{0,40}}?|\(c\) ?){_YEARS}"
    rf"|\b{_YEARS}(?= ?©|[^\d]{{0,40}}all rights reserved)"
)
_MOVING = re.compile(f"{_RELATIVE_TIME}|{_DATED}|{_COPYRIGHT}", re.IGNORECASE)
_HINT = re.compile(
    r"ago\b|just now|today|yesterday|(?:last|this) (?:week|month|year)|©|copyright|\(c\) ?\d|rights reserved"
    r"|gerade eben|soeben|vor (?:\d|e|wenigen)|heute|gestern|il y a|l.instant|aujourd|hier\b|hace |ayer\b|há |atrás"
    r"|ontem\b| fa\b|ieri\b|geleden|назад|temu|sedan|siden|önce|前| 전"
)
"""Far quicker than the patterns, and found in or beside every match of theirs."""
_REACH = 100


def without_moving_dates(line: str) -> str:
    """The line with each such date replaced by one fixed character."""
    spans: list[list[int]] = []
    # Only "İ" changes its length in lower case.
    for hint in _HINT.finditer(line.replace("İ", "i").lower()):
        if not spans or hint.start() - _REACH > spans[-1][1]:
            spans.append([max(hint.start() - _REACH, 0), 0])
        spans[-1][1] = hint.end() + _REACH
    parts, copied = [], 0
    for start, end in spans:
        for date in _MOVING.finditer(line, start, end):
            parts += [line[copied : date.start()], date["stamp"] or date["owner"] or "", "⌚"]
            copied = date.end()
    return "".join(parts) + line[copied:]
