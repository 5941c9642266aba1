"""Which fields tell the items of a list apart."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

from wakewhen.content.json.jsondata import as_text
from wakewhen.model.values import Json

_IDS = ("id", "guid", "uuid")
_ID_LIKE = re.compile(r"(?i:key|number|(.*[-_@:.])?(id|guid|uuid))|.*[a-z\d](Id|ID|Guid|Uuid)")
_LINK_FIELDS = ("url", "link", "href", "html_url", "permalink", "web_url", "uri", "external_url")
_PICTURE = re.compile("image|img|photo|avatar|icon|thumb|logo")
_NOT_OF_THE_ITEM = re.compile("test|track|analytics|impression|request|session|react")


def own_attributes(attributes: Mapping[str, str | None]) -> dict[str, Json]:
    """Return an element's attributes, less those for tests, tracking or sessions, which identify no item."""
    return {name: value for name, value in attributes.items() if not _NOT_OF_THE_ITEM.search(name)}


def key_text(value: Json) -> str | None:
    """Return a field's value as a key, if it can be one. 7 and "7" are the same key."""
    return None if value is None or value == "" or isinstance(value, bool) else as_text(value)


def id_fields(item: Mapping[str, Json]) -> list[str]:
    """Return `id`, `guid` and `uuid`, in that order and in any case, also as `data-` attributes."""
    return [name for wanted in _IDS for name in item if name.lower().removeprefix("data-") == wanted]


def id_like_fields(item: Mapping[str, Json]) -> list[str]:
    """Return the names that are like an id's, such as `key`, `jobId` and `data-post-id`."""
    return sorted(name for name in item if len(name) < 80 and _ID_LIKE.fullmatch(name.removeprefix("data-")))


def link_field(item: Mapping[str, Json]) -> str | None:
    """Return the name of the field that holds the item's link."""
    for name in _link_names(tuple(item)):
        if item[name] and isinstance(item[name], str):
            return name
    return None


@lru_cache(maxsize=16)
def _link_names(names: tuple[str, ...]) -> list[str]:
    """Return the names that could hold an item's link, the likeliest first. The items of a list share their names."""
    usual = [name for wanted in _LINK_FIELDS for name in reversed(names) if name.lower() == wanted]
    others = [name for name in names if name.lower().endswith(("url", "link")) and not _PICTURE.search(name.lower())]
    return usual + others


def tell_apart(items: Sequence[Mapping[str, Json]], fields: Sequence[str]) -> bool:
    """Return whether every item has all these fields, and no two items have the same values in them."""
    keys = {tuple(key_text(item.get(field)) for field in fields) for item in items}
    return len(keys) == len(items) and not any(None in key for key in keys)


def identifying_fields(items: Sequence[Json]) -> tuple[str, ...]:
    """Return the first id that differs for every item, else all the id-like fields that do, if any."""
    if not items or not all(isinstance(item, dict) for item in items):
        return ()
    for field in id_fields(items[0]):
        if tell_apart(items, [field]):
            return (field,)
    return tuple(field for field in id_like_fields(items[0]) if tell_apart(items, [field]))


def key_fields(items: Sequence[Json]) -> tuple[str, ...]:
    """Return the identifying fields, or else the field that has each item's own link, if any."""
    if fields := identifying_fields(items):
        return fields
    link = link_field(items[0]) if items and all(isinstance(item, dict) for item in items) else None
    return (link,) if link and tell_apart(items, [link]) else ()
