"""Spots a time of day, which may be a clock that changes by itself, and says how to ignore it."""

import json
import re

from wakewhen.content.json.jsondata import path_to
from wakewhen.model.values import Json

# It is valid for both `re` and RE2.
_CLOCK = re.compile(r"(\d{4}-\d\d-\d\d[T ]|\b)[0-2]?\d:[0-5]\d(:[0-5]\d(\.\d+)?)?(Z|\s?[AaPp]\.?[Mm])?\b", re.ASCII)
_MINUTES = re.compile(r":[0-5]\d", re.ASCII)
"""A much quicker search. `_CLOCK` is tried only around its matches."""


def _advice(entry: dict[str, str]) -> str:
    pasted = json.dumps(entry, ensure_ascii=False)
    return f"The content has a time of day. If that changes by itself, every check is a change: add to ignore {pasted}"


TEXT_ADVICE = _advice({"regex": _CLOCK.pattern})


def has_clock(text: str) -> bool:
    return any(_CLOCK.search(text, max(hit.start() - 40, 0), hit.end() + 40) for hit in _MINUTES.finditer(text))


def advice_for_json(value: Json, path: str = "") -> str | None:
    """Return advice for the first member with a time of day. Arrays are skipped: times in them are usually data."""
    for key, member in value.items() if isinstance(value, dict) else ():
        if isinstance(member, str) and len(member) < 80 and len(key) < 80 and has_clock(member):
            return _advice({"path": path_to(path, key)})
        if (
            isinstance(member, dict)
            and len(path + key) < 80
            and (advice := advice_for_json(member, path_to(path, key)))
        ):
            return advice
    return None
