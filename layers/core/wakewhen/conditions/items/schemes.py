"""Chooses what the items of a list are known by: a key, id fields, their link or their content."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import msgspec
from xxhash import xxh3_64_intdigest

from wakewhen.conditions.items import links
from wakewhen.conditions.items.elements import HtmlItem
from wakewhen.conditions.items.item import ListItem
from wakewhen.conditions.items.json_items import JsonItem
from wakewhen.conditions.spec import Condition
from wakewhen.content.json import keys
from wakewhen.model.values import Json, digest

_MOST_FIELDS = 20
_FRAMEWORK_ID = re.compile(r"[:«_][rR]|ember\d|ctl\d|(?:react|radix|mui|headlessui)-")


class Scheme(NamedTuple):
    """How each item of a list gets its key."""

    by: str
    """`key`, `fields`, `link` or `content`. It is empty until a list has had items."""
    fields: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return ", ".join(self.fields) or self.by

    @property
    def code(self) -> str:
        """A short digest of the scheme, for a baseline's mark."""
        return digest(msgspec.json.encode(self))[:8]

    def values(self, item: ListItem) -> list[str]:
        """Return the item's key or id fields, or nothing if it has none of them."""
        if self.by == "key":
            values = [item.named(name) or "" for name in self.fields]
        else:
            values = list(map(item.field, self.fields))
        return values if any(values) else []

    def hash(self, item: ListItem) -> int:
        """Hash the item's key. One that lacks it is known by its link, or else by its content."""
        if values := self.values(item):
            key = "\n".join(map(_comparable, values))
        else:
            key = links.canonical(link) if self.by != "content" and (link := item.link) else item.content()
        return xxh3_64_intdigest(key.encode())


UNCHOSEN, LINK, CONTENT = Scheme(""), Scheme("link"), Scheme("content")


def choose(condition: Condition, items: Sequence[ListItem]) -> Scheme:
    """Return the best scheme for this list."""
    if condition.key:
        return Scheme("key", (condition.key,))
    items = _without_repeats(items)
    records = [item.fields for item in items]
    fields = keys.identifying_fields(records)[:_MOST_FIELDS]
    if fields and (isinstance(items[0], JsonItem) or not _are_generated(records, fields[0])):
        return Scheme("fields", fields)
    if all(item.link for item in items) and len(set(map(LINK.hash, items))) == len(items):
        return LINK
    if fields and isinstance(items[0], HtmlItem):
        # The ids are generated, so a new item would get that of the old one whose place it takes.
        return CONTENT
    for name in keys.id_fields(records[0]):
        if _mostly_differ([item.field(name) for item in items]):
            return Scheme("fields", (name,))
    fields = fields or tuple(keys.id_like_fields(records[0])[:_MOST_FIELDS])
    return Scheme("fields", fields) if fields and keys.tell_apart(records, fields) else CONTENT


def reconsider(scheme: Scheme, condition: Condition, items: Sequence[ListItem], hashes: Sequence[int]) -> Scheme:
    """Return a better scheme if this list shows that the keys are shared, or that the items have ids after all."""
    if scheme == CONTENT and len(items) > 1 and keys.id_fields(items[0].fields):
        better = choose(condition, items)
        return better if keys.id_fields(dict.fromkeys(better.fields)) else scheme
    return scheme if scheme == CONTENT or _mostly_differ(hashes) else choose(condition, items)


def likely_schemes(condition: Condition, items: Sequence[ListItem]) -> Iterator[Scheme]:
    """Yield the schemes that a baseline's mark may name, so that a quiet check need not load its body."""
    yield from (LINK, CONTENT)
    if not condition.key:
        id_like = keys.id_like_fields(items[0].fields)
        yield from (Scheme("fields", (field,)) for field in id_like)
        yield Scheme("fields", tuple(id_like))
    yield choose(condition, items)


def _comparable(value: str) -> str:
    """Return an id as it is compared. One that is a URL is reduced as a link is."""
    return links.canonical(value) if "://" in value and links.is_address(value) else value


def _without_repeats(items: Sequence[ListItem]) -> Sequence[ListItem]:
    """Drop the copies of an item that is listed twice, as a pinned one often is."""
    unique = {(str(item.fields), item.fingerprint()): item for item in items}
    return list(unique.values())


def _mostly_differ(values: Sequence[object]) -> bool:
    """Return whether over half of the values are distinct and not empty."""
    return 2 * len(set(values) - {""}) > len(values)


def _are_generated(records: Sequence[dict[str, Json]], field: str) -> bool:
    """Return whether ids are a framework's, or run like row-0, row-1. Such ids name a position, not an item."""
    if field == "guid":
        return False
    if _FRAMEWORK_ID.match(str(records[0][field])):
        return True
    numbers = [re.fullmatch(r"\D+(\d{1,5})", str(record[field])) for record in records]
    found = [int(number[1]) for number in numbers if number]
    return found in (list(range(len(records))), list(range(1, len(records) + 1)))
