"""`new_items`: which of a list's items have not been seen before."""

import re
from array import array
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import msgspec
from xxhash import xxh3_64_intdigest

from wakewhen.conditions.changes.values import Past
from wakewhen.conditions.document import Document
from wakewhen.conditions.items import keys
from wakewhen.conditions.items.lists import Element, Item, items_of
from wakewhen.conditions.readings import Baseline, Reading
from wakewhen.conditions.results import change, shown
from wakewhen.conditions.spec import Condition
from wakewhen.content import regexes
from wakewhen.content.json import jsondata
from wakewhen.content.text import excerpt, find, normalised
from wakewhen.model.limits import ITEMS
from wakewhen.model.values import Json, digest

_MOST_SHOWN = 500
_MOST_FIELDS = 20
_FRAMEWORK_ID = re.compile(r"[:«_][rR]|ember\d|ctl\d|(?:react|radix|mui|headlessui)-")
_TRACKING = re.compile(r"[?&](?:utm_\w+|fbclid|gclid)=[^&#]*|;jsessionid=[^?#]*")


class Scheme(NamedTuple):
    """How items are known: by the condition's `key`, by `fields`, by their `link` or by their `content`."""

    by: str
    fields: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return ", ".join(self.fields) or self.by

    @property
    def code(self) -> str:
        return digest(msgspec.json.encode(self))[:8]

    def hash(self, item: Item) -> int:
        """An item that lacks what the others are known by falls back on its link, then on its content."""
        key = None
        if self.by == "key":
            key = item.named(self.fields[0])
        elif self.fields and any(values := [keys.key_text(item.fields.get(field)) for field in self.fields]):
            key = "\n".join(value or "" for value in values)
        if key is None and self.by != "content" and item.link:
            key = _TRACKING.sub("", item.link).replace("?", "&")
        return xxh3_64_intdigest((item.content() if key is None else key).encode())


UNSETTLED, LINK, CONTENT = Scheme(""), Scheme("link"), Scheme("content")


class Memory(NamedTuple):
    """A baseline's body: the scheme, and the hashes of the items seen, the latest first."""

    scheme: Scheme
    hashes: Sequence[int]

    @classmethod
    def unpack(cls, body: bytes) -> "Memory":
        if not body:
            return cls(UNSETTLED, [])
        scheme, hashes = msgspec.msgpack.decode(body, type=tuple[Scheme, bytes])
        return cls(scheme, array("Q", hashes))

    def with_seen(self, hashes: Sequence[int]) -> bytes:
        latest = list(dict.fromkeys([*hashes, *self.hashes]))[:ITEMS]
        return msgspec.msgpack.encode((self.scheme, array("Q", latest).tobytes()))


def new_items(document: Document, condition: Condition, past: Past) -> Reading:
    """The mark is the scheme's code and a digest of the last list, all of whose items are in the body."""
    items = items_of(document, condition)
    if not items:
        # A list that is yet to appear starts out empty, so that its first items are news.
        starts = past.mark is None and (items is not None or (condition.path is not None and not document.blank))
        tracked = Baseline(UNSETTLED.code) if starts else None
        return Reading(None, tracked=tracked) if items is None else Reading(False, 0, tracked=tracked)

    scheme, memory = _recall(condition, items, past)
    _warn_of_weakness(document, condition, scheme, items)
    hashes = [scheme.hash(item) for item in items]
    mark = scheme.code + digest(array("Q", sorted(set(hashes))).tobytes())
    quiet = Reading(False, len(items), keyed_by=scheme.name)
    if mark == past.mark:
        return quiet
    memory = memory or Memory.unpack(past.load())
    known = set(memory.hashes)
    unseen: dict[int, Item] = {}
    for one, item in zip(hashes, items, strict=True):
        if one not in known:
            unseen.setdefault(one, item)
    baseline = Baseline(mark, memory.with_seen(hashes) if unseen else None)
    wanted = {one: item for one, item in unseen.items() if past.mark is not None and _passes(condition, item)}
    if past.mark is None or not wanted:
        return msgspec.structs.replace(quiet, tracked=baseline)

    added = [item.shown() for item in list(wanted.values())[:_MOST_SHOWN]]
    details = {"added": added, "addedCount": len(wanted)}
    reading = change(len(items), details, _excerpt(added), baseline, len(wanted) > len(added))
    # Until a trigger reports them, the wanted items stay unseen, under a mark that no list has.
    passed_over = memory.with_seen([one for one in hashes if one not in wanted]) if len(wanted) < len(unseen) else None
    held = Baseline(scheme.code, passed_over) if passed_over else None
    return msgspec.structs.replace(reading, keyed_by=scheme.name, tracked=held)


def _recall(condition: Condition, items: Sequence[Item], past: Past) -> tuple[Scheme, Memory | None]:
    """The list's scheme, and the memory if it was needed to find that or is known to be empty."""
    if past.mark is None or past.mark == UNSETTLED.code:
        scheme = Scheme("key", (condition.key,)) if condition.key else _settle(items)
        return scheme, Memory(scheme, [])
    if guessed := next((one for one in _guesses(condition, items) if past.mark.startswith(one.code)), None):
        return guessed, None
    memory = Memory.unpack(past.load())
    return memory.scheme, memory


def _guesses(condition: Condition, items: Sequence[Item]) -> Iterator[Scheme]:
    if condition.key:
        yield Scheme("key", (condition.key,))
    yield from (LINK, CONTENT)
    id_like = keys.id_like_fields(items[0].fields)
    yield from (Scheme("fields", (field,)) for field in id_like)
    yield Scheme("fields", tuple(id_like))
    yield _settle(items)


def _settle(items: Sequence[Item]) -> Scheme:
    records = [item.fields for item in items]
    fields = keys.identifying_fields(records)[:_MOST_FIELDS]
    if fields and not (isinstance(items[0], Element) and _are_generated(records, fields[0])):
        return Scheme("fields", fields)
    if all(item.link for item in items) and len({LINK.hash(item) for item in items}) == len(items):
        return LINK
    fields = fields or tuple(keys.id_like_fields(records[0])[:_MOST_FIELDS])
    return Scheme("fields", fields) if fields and keys.tell_apart(records, fields) else CONTENT


def _are_generated(records: Sequence[dict[str, Json]], field: str) -> bool:
    """Whether ids are a framework's, or run like row-0, row-1. These name places, so a link is the better key."""
    if _FRAMEWORK_ID.match(str(records[0][field])):
        return True
    numbers = [re.fullmatch(r"\D+(\d{1,5})", str(record[field])) for record in records]
    found = [int(number[1]) for number in numbers if number]
    return found in (list(range(len(records))), list(range(1, len(records) + 1)))


def _warn_of_weakness(document: Document, condition: Condition, scheme: Scheme, items: Sequence[Item]) -> None:
    if scheme == CONTENT:
        message = "Items have no id or link of their own, so an edited one counts as new. Set key if they have any."
        document.warn("weak_key", message, condition)
    elif condition.key and not any(item.named(condition.key) for item in items):
        message = "No item has this key, so they are told apart by link or content. Check the key."
        document.warn("no_match", message, condition)
        if not all(item.link for item in items):
            document.warn("weak_key", message, condition)


def _passes(condition: Condition, item: Item) -> bool:
    if condition.contains is None and condition.regex is None:
        return True
    texts, phrase = item.texts(), normalised(condition.contains or "")
    if phrase and not any(find(text, phrase, condition.ignore_case is not False) for text in texts):
        return False
    return not condition.regex or any(regexes.search(condition.regex, t, bool(condition.ignore_case)) for t in texts)


def _excerpt(added: list[Json]) -> str:
    names = ("text", "title", "name")
    labels = [next((one[name] for name in names if isinstance(one, dict) and one.get(name)), one) for one in added[:20]]
    return excerpt(" | ".join(jsondata.as_text(shown(label)) for label in labels))
