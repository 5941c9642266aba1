"""The interface of the store. Its methods may be called from many threads at once."""

from collections.abc import Sequence
from typing import Protocol

from wakewhen.storage.items import Address, Change, Item


class Store(Protocol):
    """Items by address. Reads are strongly consistent, except `due`. Any call may raise StoreUnavailable."""

    def get(self, address: Address) -> Item | None: ...

    def get_many(self, addresses: Sequence[Address]) -> list[Item | None]:
        """Return the items in the order asked. There is no limit on their number."""

    def query(self, partition: str, prefix: str = "", after: str = "", limit: int | None = None) -> list[Item]:
        """The items whose name starts with `prefix` and sorts after `after`, by name. Fewer than `limit` means all."""

    def search(self, partition: str, words: Sequence[str], after: str, limit: int) -> list[Item]:
        """Like `query`, but the store may leave out items whose `text` lacks one of the words."""

    def due(self, lane: str, until: float, limit: int | None = None) -> list[Address]:
        """What is due in a lane no later than `until`, earliest first. The index may lag behind writes."""

    def count(self, address: Address) -> int:
        """A counter's value. `get` and `query` never return a counter."""

    def write(self, *changes: Change, sync: bool = True) -> None:
        """Apply all the changes, or raise Conflict and apply none.

        No two may have the same address. Without `sync`, a power cut may undo the write.
        """

    def retire(self, partition: str, ttl: int) -> None:
        """Give every item of a partition a TTL no later than this one. Stamps stay as they are."""
