"""What a store keeps and how it is changed. DynamoDB's limits shape this, and SQLite keeps the same ones."""

from typing import NamedTuple, TypeAlias

from msgspec import Struct

FORMAT = 2
"""The version of everything stored. Each item carries it, and one from a newer format is refused."""

ITEM_BYTES = 390 * 1024
WRITE_BYTES = 4 * 1024 * 1024
WRITE_CHANGES = 100


class Address(NamedTuple):
    partition: str
    name: str


class Due(NamedTuple):
    """An entry in the store's one sparse index."""

    lane: str
    at: float


PENDING = "pending"
"""The lane whose new items the event feed hands to dispatch."""


class Item(Struct, frozen=True):
    address: Address
    body: bytes
    stamp: str
    """Random and new with each write: the version that a later write is conditional on."""
    ttl: int | None = None
    """When the store may delete it. It stays readable until the store does."""
    due: Due | None = None
    text: str | None = None
    """What `Store.search` looks in. It is only written, and never read back."""


ANY = "any"
ABSENT = "absent"
"""A change's `expect` is one of these two, or a stamp."""


class Put(Struct, frozen=True):
    """Also succeeds if it finds its own stamp, so that a retry of a write that did land is no conflict."""

    item: Item
    expect: str = ANY


class Delete(Struct, frozen=True):
    address: Address
    expect: str = ANY


class Require(Struct, frozen=True):
    """Changes nothing, but the write fails unless the item exists."""

    address: Address


class Add(Struct, frozen=True):
    """Moves a counter, which starts at 0. The write fails if that would take it above `limit`."""

    address: Address
    amount: int
    limit: int | None = None
    ttl: int | None = None


Change: TypeAlias = Put | Delete | Require | Add


class Conflict(Exception):
    """A write changed nothing. `change` is the first of its changes that did not find what it expected."""

    def __init__(self, change: Change) -> None:
        super().__init__(type(change).__name__)
        self.change = change


class StoreUnavailable(Exception):
    """Throttled, out of disk or out of reach. A write that raises this may or may not have landed."""


class NotYetReadable(StoreUnavailable):
    def __init__(self) -> None:
        super().__init__("a part of a commit cannot be read yet")


class NewerFormat(Exception):
    def __init__(self, found: int) -> None:
        super().__init__(
            f"This data is in format {found}, and this version of wakewhen reads up to {FORMAT}. Upgrade wakewhen."
        )


def check_size(changes: "tuple[Change, ...]") -> None:
    """Both stores call this, so that what would not fit DynamoDB fails everywhere."""
    sizes = [len(change.item.body) for change in changes if isinstance(change, Put)]
    if len(changes) > WRITE_CHANGES or sum(sizes) > WRITE_BYTES or max(sizes, default=0) > ITEM_BYTES:
        raise ValueError(f"a write of {len(changes)} changes and {sum(sizes)} bytes is over the store's limits")
