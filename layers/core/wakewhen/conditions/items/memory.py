"""The items that a `new_items` condition has seen, and how a list is compared with them."""

from array import array
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple, Self

import msgspec

from wakewhen.conditions.items.item import ListItem
from wakewhen.conditions.items.schemes import UNSETTLED, Scheme
from wakewhen.model.limits import ITEMS


class ItemHashes(NamedTuple):
    """The hashes of an item's key and of its fingerprint."""

    key: int
    fingerprint: int


class SeenItems(NamedTuple):
    """A baseline's body."""

    scheme: Scheme = UNSETTLED
    identities: Sequence[ItemHashes] = ()
    """The latest first. One that format 1 stored has the fingerprint 0."""
    format_1_scheme: Scheme | None = None

    @classmethod
    def unpack(cls, body: bytes) -> Self:
        scheme, packed, format_1_scheme = msgspec.msgpack.decode(body, type=tuple[Scheme, bytes, Scheme | None])
        hashes = array("Q", packed)
        return cls(scheme, list(map(ItemHashes, hashes[::2], hashes[1::2])), format_1_scheme)

    def pack(self) -> bytes:
        hashes = array("Q", [part for identity in self.identities for part in identity])
        return msgspec.msgpack.encode((self.scheme, hashes.tobytes(), self.format_1_scheme))

    def unseen(self, scheme: Scheme, listed: dict[ItemHashes, ListItem]) -> list[ItemHashes]:
        """Return those of the listed items that have not been seen before."""
        fingerprints = {identity.fingerprint for identity in self.identities}
        known_keys = {identity.key for identity in self.identities}
        shared = shared_keys(listed)
        if scheme != self.scheme:
            return [identity for identity in listed if identity.fingerprint not in fingerprints]
        known = set(self.identities)
        unseen = [one for one in listed if (one not in known if one.key in shared else one.key not in known_keys)]
        renamed = self._renamed([one for one in unseen if one.fingerprint in fingerprints], listed)
        return [identity for identity in unseen if identity not in renamed]

    def with_seen(self, scheme: Scheme, seen: Sequence[ItemHashes], shared: set[int]) -> Self:
        """Return the memory with these items first, in place of their earlier versions."""
        replaced = {identity.key for identity in seen} - shared
        earlier = [identity for identity in self.identities if identity.key not in replaced]
        identities = list(dict.fromkeys([*seen, *earlier]))[:ITEMS]
        needs_format_1 = any(not identity.fingerprint for identity in identities)
        return type(self)(scheme, identities, self.format_1_scheme if needs_format_1 else None)

    def _renamed(self, lookalikes: list[ItemHashes], listed: dict[ItemHashes, ListItem]) -> set[ItemHashes]:
        """Return the items that are old ones under a new key.

        The same link, title and date are proof. Without a date, an item may be a notice that is posted again,
        so it counts as old only when the keys of most of the list have changed at once.
        """
        if self.scheme.by == "key":
            return set()
        count = Counter(identity.fingerprint for identity in listed)
        unique = {identity for identity in lookalikes if count[identity.fingerprint] == 1}
        if len(unique) > max(1, len(listed) // 2):
            return unique
        return {identity for identity in unique if listed[identity].link and listed[identity].date()}


def shared_keys(listed: dict[ItemHashes, ListItem]) -> set[int]:
    """Return the keys that different items have in common."""
    return {key for key, count in Counter(identity.key for identity in listed).items() if count > 1}
