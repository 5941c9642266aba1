"""`new_items`: which of a list's items have not been seen before."""

from array import array
from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace
from xxhash import xxh3_64_intdigest

from wakewhen.conditions.changes.values import Past
from wakewhen.conditions.document import Document
from wakewhen.conditions.items import format_1, schemes
from wakewhen.conditions.items.filters import passes
from wakewhen.conditions.items.item import ListItem
from wakewhen.conditions.items.lists import items_of
from wakewhen.conditions.items.memory import ItemHashes, SeenItems, shared_keys
from wakewhen.conditions.items.schemes import CONTENT, UNCHOSEN, Scheme
from wakewhen.conditions.readings import Baseline, Reading
from wakewhen.conditions.results import change
from wakewhen.conditions.spec import Condition
from wakewhen.content.text import excerpt
from wakewhen.model.limits import EXCERPT_CHARS
from wakewhen.model.values import digest

_MOST_SHOWN = 500
_MOST_IN_EXCERPT = 20
_FORMAT_2 = "+"
"""Starts a mark. Then come the scheme's code and, unless an item is waiting to be reported, a digest of the list."""
_EMPTY = _FORMAT_2 + UNCHOSEN.code


def new_items(document: Document, condition: Condition, past: Past) -> Reading:
    """Read the condition. If the list has the same keys as last time, the stored items are not even loaded."""
    items = items_of(document, condition)
    if not items:
        # A list that is yet to appear starts out empty, so that its first items are news.
        starts = past.mark is None and (items is not None or (condition.path is not None and not document.blank))
        tracked = Baseline(_EMPTY) if starts else None
        return Reading(None, tracked=tracked) if items is None else Reading(False, 0, tracked=tracked)

    scheme = _stored_scheme(condition, items, past) or schemes.choose(condition, items)
    hashes = list(map(scheme.hash, items))
    mark = _mark(scheme, items, hashes)
    if mark != past.mark and (better := schemes.reconsider(scheme, condition, items, hashes)) != scheme:
        scheme, hashes = better, list(map(better.hash, items))
        mark = _mark(scheme, items, hashes)
    _warn_of_weak_keys(document, condition, scheme, items)
    if mark == past.mark:
        return Reading(False, len(items), keyed_by=scheme.name)

    listed: dict[ItemHashes, ListItem] = {}
    for key, item in zip(hashes, items, strict=True):
        listed.setdefault((key, _fingerprint(scheme, item)), item)
    return replace(_compare(condition, past, scheme, listed, mark), value=len(items), keyed_by=scheme.name)


def _compare(
    condition: Condition, past: Past, scheme: Scheme, listed: dict[ItemHashes, ListItem], mark: str
) -> Reading:
    """Compare the list with the stored items."""
    stored = _load(past)
    seen_in_format_1, memory = format_1.recognise(stored, listed)
    shared = shared_keys(listed)
    unseen = [] if past.mark is None else memory.unseen(scheme, listed, shared)
    wanted = {one: listed[one] for one in unseen if one not in seen_in_format_1 and passes(condition, listed[one])}

    def body(seen: list[ItemHashes]) -> bytes | None:
        """Return the body to store once these items have been seen, or None if the stored one will do."""
        is_stale = scheme != stored.scheme or stored.unknown(seen, shared)
        return memory.with_seen(scheme, seen, shared).pack() if is_stale else None

    baseline = Baseline(mark, body(list(listed)))
    if not wanted:
        return Reading(False, tracked=baseline)
    added = list(wanted.values())[:_MOST_SHOWN]
    details = {"added": [item.shown() for item in added], "addedCount": len(wanted)}
    titles = excerpt(" | ".join(item.title()[:EXCERPT_CHARS] for item in added[:_MOST_IN_EXCERPT]))
    # Until a trigger reports them, the wanted items stay unseen.
    others = body([one for one in listed if one not in wanted])
    held = Baseline(_FORMAT_2 + scheme.code, others) if others else None
    return replace(change(None, details, titles, baseline, len(wanted) > len(added)), tracked=held)


def _load(past: Past) -> SeenItems:
    if past.mark is None or past.mark == _EMPTY:
        return SeenItems()
    return SeenItems.unpack(past.load()) if past.mark.startswith(_FORMAT_2) else format_1.unpack(past.load())


def _stored_scheme(condition: Condition, items: Sequence[ListItem], past: Past) -> Scheme | None:
    """Return the baseline's scheme, if it has one. The mark usually names it, which saves loading the body."""
    if past.mark is None or past.mark == _EMPTY or not past.mark.startswith(_FORMAT_2):
        return None
    named = (one for one in schemes.likely_schemes(condition, items) if past.mark.startswith(one.code, len(_FORMAT_2)))
    return next(named, None) or _load(past).scheme


def _fingerprint(scheme: Scheme, item: ListItem) -> int:
    """Hash the item's fingerprint. With a `key` it is a constant, so that items with the same key are one item."""
    return 1 if scheme.by == "key" and scheme.values(item) else xxh3_64_intdigest(item.fingerprint().encode())


def _mark(scheme: Scheme, items: Sequence[ListItem], hashes: list[int]) -> str:
    """Return the list's mark. It covers every key, and the fingerprints of the items that share one."""
    count = Counter(hashes)
    pairs = zip(hashes, items, strict=True) if len(count) < len(hashes) else ()
    sharing = {_fingerprint(scheme, item) for key, item in pairs if count[key] > 1}
    return _FORMAT_2 + scheme.code + digest(array("Q", sorted({*count, *sharing})).tobytes())


def _warn_of_weak_keys(document: Document, condition: Condition, scheme: Scheme, items: Sequence[ListItem]) -> None:
    if scheme == CONTENT:
        message = "Items have no id or link of their own, so an edited one counts as new. Set key if they have any."
        document.warn("weak_key", message, condition)
    elif condition.key and not any(item.named(condition.key) for item in items):
        message = "No item has this key, so they are told apart by link or content. Check the key."
        document.warn("no_match", message, condition)
        if not all(item.link for item in items):
            document.warn("weak_key", message, condition)
