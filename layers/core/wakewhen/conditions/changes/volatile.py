"""Spots text that changes by itself, such as a clock, and says how to ignore it."""

import json
import re
from functools import cache

from wakewhen.content.json.jsondata import path_to
from wakewhen.model.values import Json

# Each is valid for both `re` and RE2, and comes with a quicker search that must find something first.
_KINDS = {
    "c": (
        "a time of day",
        r":[0-5]\d",
        r"(\d{4}-\d\d-\d\d[T ]|\b)[0-2]?\d:[0-5]\d(:[0-5]\d(\.\d+)?)?(Z|\s?[AaPp]\.?[Mm])?\b",
    ),
    "a": (
        "a relative time",
        "ago|AGO|ust now",
        r"(?i)\b(((about|almost|over|less than) )?(\d+ ?|an? |a few |one )"
        r"(s|m|h|d|w|(second|sec|minute|min|hour|hr|day|week|month|year|moment)s?)\.?,? )+ago\b|\bjust now\b",
    ),
    "b": (
        "a relative time",
        "[Vv]or |l y a |[Hh]ace |[Hh]á ",
        r"(?i)\b(vor|il y a|hace|há) (\d+|eine[mr]|une?|una) "
        r"(se[kcg][ou]nd|minut|stund|heure|hora|tag|jour|día|dia)\w*",
    ),
}


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.ASCII)


def volatile_kinds(text: str) -> str:
    """A letter for each kind that is in the text: short enough to be kept in a mark."""
    return "".join(
        letter
        for letter, (_, quick, pattern) in _KINDS.items()
        if any(
            _compiled(pattern).search(text, max(hit.start() - 40, 0), hit.end() + 40)
            for hit in _compiled(quick).finditer(text)
        )
    )


def advice_for_text(letter: str) -> str:
    name, _, pattern = _KINDS[letter]
    return _advice(name, {"regex": pattern})


def advice_for_json(value: Json, path: str = "") -> str | None:
    """For the first such member outside any array: times inside the items of a list are usually facts."""
    for key, member in value.items() if isinstance(value, dict) else ():
        if isinstance(member, str) and len(member) < 80 and len(key) < 80 and (kinds := volatile_kinds(member)):
            return _advice(_KINDS[kinds[0]][0], {"path": path_to(path, key)})
        if (
            isinstance(member, dict)
            and len(path + key) < 80
            and (advice := advice_for_json(member, path_to(path, key)))
        ):
            return advice
    return None


def _advice(name: str, entry: dict[str, str]) -> str:
    pasted = json.dumps(entry, ensure_ascii=False)
    return f"The content has {name}. If that changes by itself, every check is a change: add to ignore {pasted}"
