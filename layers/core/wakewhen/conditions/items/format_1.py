"""Recognises the items that a baseline of format 1 had seen. It kept only one hash of each, made by older rules."""

import re
from array import array

import msgspec
from xxhash import xxh3_64_intdigest

from wakewhen.conditions.items.item import ListItem
from wakewhen.conditions.items.memory import ItemHashes, SeenItems
from wakewhen.conditions.items.schemes import UNCHOSEN, Scheme

_TRACKING = re.compile(r"[?&](?:utm_\w+|fbclid|gclid)=[^&#]*|;jsessionid=[^?#]*")
ENTRIES = {"rss": "channel > item", "feed": "feed > entry", "rdf": "item"}
"""Where it looked for a feed's entries, by the name of the root."""


def unpack(body: bytes) -> SeenItems:
    scheme, hashes = msgspec.msgpack.decode(body, type=tuple[Scheme, bytes]) if body else (UNCHOSEN, b"")
    return SeenItems(UNCHOSEN, [(key, 0) for key in array("Q", hashes)], scheme)


def recognise(memory: SeenItems, listed: dict[ItemHashes, ListItem]) -> tuple[set[ItemHashes], SeenItems]:
    """Return the listed items that format 1 had seen, and the memory without its hashes of them."""
    if memory.format_1_scheme is None:
        return set(), memory
    old = {(key, fingerprint) for key, fingerprint in memory.identities if not fingerprint}
    as_stored = {one: (_hash(memory.format_1_scheme, item), 0) for one, item in listed.items()}
    met = old.intersection(as_stored.values())
    remaining = [identity for identity in memory.identities if identity not in met]
    return {one for one, stored in as_stored.items() if stored in met}, memory._replace(identities=remaining)


def _hash(scheme: Scheme, item: ListItem) -> int:
    item = item.in_format_1()
    key = "\n".join(scheme.values(item))
    if not key and scheme.by != "content" and item.link:
        key = _TRACKING.sub("", item.link).replace("?", "&")
    return xxh3_64_intdigest((key or item.content()).encode())
