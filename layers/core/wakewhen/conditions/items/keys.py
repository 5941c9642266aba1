"""Which fields tell the items of a list apart."""

import re
from collections.abc import Mapping, Sequence

from wakewhen.content.json.jsondata import as_text
from wakewhen.model.values import Json

_IDS = ("id", "guid", "uuid")
_ID_LIKE = re.compile(r"(?i:key|number|(.*[-_@:.])?(id|guid|uuid))|.*[a-z\d](Id|ID|Guid|Uuid)")


def key_text(value: Json) -> str | None:
    """A field's value as a key, if it can be one. 7 and "7" are the same key."""
    return None if value is None or value == "" or isinstance(value, bool) else as_text(value)


def id_fields(item: Mapping[str, Json]) -> list[str]:
    """`id`, `guid` and `uuid`, in that order and in any case, also as `data-` attributes."""
    return [name for wanted in _IDS for name in item if name.lower().removeprefix("data-") == wanted]


def id_like_fields(item: Mapping[str, Json]) -> list[str]:
    return sorted(name for name in item if len(name) < 80 and _ID_LIKE.fullmatch(name.removeprefix("data-")))


def tell_apart(items: Sequence[Mapping[str, Json]], fields: Sequence[str]) -> bool:
    keys = {tuple(key_text(item.get(field)) for field in fields) for item in items}
    return len(keys) == len(items) and not any(None in key for key in keys)


def identifying_fields(items: Sequence[Json]) -> tuple[str, ...]:
    """The first id that differs for every item, else all the id-like fields that do. Empty if there are none."""
    if not items or not all(isinstance(item, dict) for item in items):
        return ()
    for field in id_fields(items[0]):
        if tell_apart(items, [field]):
            return (field,)
    return tuple(field for field in id_like_fields(items[0]) if tell_apart(items, [field]))
