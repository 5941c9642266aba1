"""Tickets: short-lived records that are found by a secret, of which only the hash is stored."""

import secrets
from dataclasses import dataclass
from typing import Generic, Literal, NamedTuple, TypeAlias, TypeVar

from wakewhen.model.secrets import hash_secret
from wakewhen.model.times import Clock
from wakewhen.storage import layout
from wakewhen.storage.items import Address, Delete, Item, Put
from wakewhen.storage.store import Store

Record = TypeVar("Record")
Purpose: TypeAlias = Literal["owner", "refresh", "code", "request", "client", "sign-in"]
"""An `owner` ticket is stored where authentication looks for a key, so its secret works as a bearer token."""


class Ticket(NamedTuple, Generic[Record]):
    record: Record
    item: Item

    def used_up(self) -> Delete:
        """The ticket's deletion, which fails if another request has used the ticket first."""
        return Delete(self.item.address, self.item.stamp)


def new_secret(prefix: str) -> str:
    return f"{prefix}_{secrets.token_hex(24)}"


@dataclass(frozen=True)
class Tickets:
    store: Store
    clock: Clock

    def put(self, purpose: Purpose, secret: str, record: object, seconds: float) -> Put:
        return Put(layout.pack(_address(purpose, secret), record, self.clock() + seconds))

    def find(self, purpose: Purpose, secret: str, shape: type[Record]) -> Ticket[Record] | None:
        item = self.store.get(_address(purpose, secret))
        return Ticket(layout.unpack(item, shape), item) if item and layout.is_kept(item, self.clock()) else None


def _address(purpose: Purpose, secret: str) -> Address:
    return Address(layout.key_owner(hash_secret(secret)).partition, purpose)
