"""The items that a `new_items` condition has seen, and how a list is compared with them."""

from array import array
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple, Self, TypeAlias

import msgspec

from wakewhen.conditions.items.item import ListItem
from wakewhen.conditions.items.schemes import UNCHOSEN, Scheme
from wakewhen.model.limits import ITEMS

ItemHashes: TypeAlias = tuple[int, int]
"""The hashes of an item's key and of its fingerprint."""


class SeenItems(NamedTuple):
    """The items seen so far, as a baseline's body stores them."""

    scheme: Scheme = UNCHOSEN
    identities: Sequence[ItemHashes] = ()
    """The latest first. One that format 1 stored has the fingerprint 0."""
    format_1_scheme: Scheme | None = None
    """How format 1 made its keys, for as long as any of them is stored."""

    @classmethod
    def unpack(cls, body: bytes) -> Self:
        scheme, packed, format_1_scheme = msgspec.msgpack.decode(body, type=tuple[Scheme, bytes, Scheme | None])
        hashes = array("Q", packed)
        return cls(scheme, list(zip(hashes[::2], hashes[1::2], strict=True)), format_1_scheme)

    def pack(self) -> bytes:
        hashes = array("Q", list(chain.from_iterable(self.identities)))
        return msgspec.msgpack.encode((self.scheme, hashes.tobytes(), self.format_1_scheme))

    def unknown(self, listed: Iterable[ItemHashes], shared: set[int]) -> list[ItemHashes]:
        """Return the items whose key is not stored. Items that share a key must match by fingerprint too."""
        keys, known = dict(self.identities), set(self.identities if shared else ())
        return [one for one in listed if (one not in known if one[0] in shared else one[0] not in keys)]

    def unseen(self, scheme: Scheme, listed: dict[ItemHashes, ListItem], shared: set[int]) -> list[ItemHashes]:
        """Return the listed items that have not been seen before, under this key or another."""
        fingerprints = {fingerprint for _, fingerprint in self.identities}
        if scheme != self.scheme:
            return [(key, fingerprint) for key, fingerprint in listed if fingerprint not in fingerprints]
        unknown = self.unknown(listed, shared)
        lookalikes = [(key, fingerprint) for key, fingerprint in unknown if fingerprint in fingerprints]
        renamed = self._renamed(lookalikes, listed)
        return [identity for identity in unknown if identity not in renamed]

    def with_seen(self, scheme: Scheme, seen: Sequence[ItemHashes], shared: set[int]) -> Self:
        """Return the memory with these items first, in place of their earlier versions."""
        replaced = {key for key, _ in seen} - shared
        earlier = [(key, fingerprint) for key, fingerprint in self.identities if key not in replaced]
        identities = list(dict.fromkeys([*seen, *earlier]))[:ITEMS]
        needs_format_1 = self.format_1_scheme and not all(fingerprint for _, fingerprint in identities)
        return type(self)(scheme, identities, self.format_1_scheme if needs_format_1 else None)

    def _renamed(self, lookalikes: list[ItemHashes], listed: dict[ItemHashes, ListItem]) -> set[ItemHashes]:
        """Return the items that are old ones under a new key.

        The same link, title and date are proof. Without a date, an item may be a notice that is posted again,
        so it counts as old only when the keys of most of the list have changed at once.
        """
        if self.scheme.by == "key" or not lookalikes:
            return set()
        count = Counter(fingerprint for _, fingerprint in listed)
        unique = {(key, fingerprint) for key, fingerprint in lookalikes if count[fingerprint] == 1}
        if len(unique) > max(1, len(listed) // 2):
            return unique
        return {identity for identity in unique if listed[identity].link and listed[identity].date()}


def shared_keys(listed: dict[ItemHashes, ListItem]) -> set[int]:
    """Return the keys that different items have in common."""
    return {key for key, count in Counter([key for key, _ in listed]).items() if count > 1}
