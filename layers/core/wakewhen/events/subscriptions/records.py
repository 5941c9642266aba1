"""Webhook subscriptions and their undelivered messages, as stored.

A subscription's id is three hashes: of the organisation, of the user, and of all that identifies the subscription. So
the id alone gives its address, and a user's subscriptions, or an organisation's, are one query.
"""

import secrets
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

from msgspec import Struct

from wakewhen.accounts.records import Bearer, Owner
from wakewhen.events.owner_waits import InboxFilter
from wakewhen.model.limits import EVENT_KEPT
from wakewhen.model.secrets import hash_secret
from wakewhen.model.times import Clock
from wakewhen.model.values import encode
from wakewhen.storage import layout
from wakewhen.storage.items import PENDING, Address, Due, Put
from wakewhen.storage.store import Store

ID_PREFIX = "sub_"
PARTITION_PREFIX = "s#"
HASH_CHARS = 16
TERMINATION = 0
"""The number of the message that says that a subscription has ended. Any other has its number in the inbox."""

ErrorCategory: TypeAlias = Literal[
    "connection_refused", "timeout", "tls_error", "http_4xx", "http_5xx", "challenge_failed"
]


class SigningSecret(Struct, frozen=True):
    sealed: bytes
    hash: str
    since: float


class Subscription(Struct, frozen=True):
    id: str
    generation: str
    """Random. It keeps this subscription's messages apart from those of an earlier one with the same id."""
    subscriber: Bearer
    url: str
    only: InboxFilter
    secrets: tuple[SigningSecret, ...]
    """The current secret, and then the one that it replaced."""
    expires_at: float
    position: int
    """Every wanted event up to this number in the inbox has been made a message."""
    unqueued: tuple[int, ...] = ()
    """The numbers of the messages that may not have reached the delivery queue yet."""
    terminated: bool = False


class PendingMessage(Struct, frozen=True):
    """A message that is still to be delivered. One without an event tells of a gap, or of the termination."""

    token: str
    """The random part of its `webhook-id`."""
    created_at: float
    event: tuple[str, int] | None = None
    """The watch's ref, and the event's number in that watch's log."""
    lease_until: float = 0


class DeliveryStatus(Struct, frozen=True):
    last_delivery_at: float | None = None
    last_error: ErrorCategory | None = None
    failed_since: float | None = None


class StoredSubscription(NamedTuple):
    subscription: Subscription
    stamp: str


def subscription_id(owner: Owner, url: str, only: InboxFilter) -> str:
    return _id_prefix(owner.org, owner.user, (owner.key_id, url, only))


def vault_context(org: str, subscription_id: str) -> dict[str, str]:
    return {"org": org, "webhook": subscription_id}


def subscription_address(subscription_id: str) -> Address:
    return Address(PARTITION_PREFIX + subscription_id[: len(ID_PREFIX) + HASH_CHARS], subscription_id)


def message_address(subscription: Subscription, number: int) -> Address:
    return layout.log_entry(PARTITION_PREFIX + subscription.generation, number)


def status_address(subscription: Subscription) -> Address:
    return Address(PARTITION_PREFIX + subscription.generation, "status")


def _id_prefix(*parts: object) -> str:
    return ID_PREFIX + "".join(hash_secret(encode(part).decode())[:HASH_CHARS] for part in parts)


@dataclass(frozen=True)
class SubscriptionRecords:
    store: Store
    clock: Clock

    def get(self, subscription_id: str) -> StoredSubscription | None:
        """Return the subscription even if it has expired or been terminated."""
        item = self.store.get(subscription_address(subscription_id))
        return StoredSubscription(layout.unpack(item, Subscription), item.stamp) if item else None

    def is_live(self, subscription: Subscription) -> bool:
        return not subscription.terminated and self.clock() < subscription.expires_at

    def live(self, org: str, user: str | None = None) -> list[StoredSubscription]:
        """Return the live subscriptions of a user, or of a whole organisation."""
        items = self.store.query(*subscription_address(_id_prefix(org, user) if user else _id_prefix(org)))
        found = [StoredSubscription(layout.unpack(item, Subscription), item.stamp) for item in items]
        return [each for each in found if self.is_live(each.subscription)]

    def watermark(self, subscription: Subscription, sending: int | None = None) -> int:
        """Return the cursor up to which every message has been accepted or given up, counting the one being sent."""
        partition = message_address(subscription, 0).partition
        first = [layout.seq_at(item.address) for item in self.store.query(partition, layout.EVENTS, limit=1)]
        if not first:
            return subscription.position
        return first[0] if first[0] == sending else first[0] - 1

    def status(self, subscription: Subscription) -> DeliveryStatus:
        item = self.store.get(status_address(subscription))
        return layout.unpack(item, DeliveryStatus) if item else DeliveryStatus()

    def put(self, subscription: Subscription, expect: str) -> Put:
        return Put(layout.pack(subscription_address(subscription.id), subscription, subscription.expires_at), expect)

    def new_message(self, subscription: Subscription, number: int, event: tuple[str, int] | None = None) -> Put:
        message = PendingMessage(secrets.token_hex(16), self.clock(), event)
        return Put(layout.pack(message_address(subscription, number), message, self.clock() + EVENT_KEPT))

    def outbox_entry(self, subscription: Subscription) -> Put:
        """Return the entry that has the dispatcher queue whatever this subscription is owed."""
        address = Address(PARTITION_PREFIX + subscription.generation, f"outbox#{layout.new_stamp()}")
        return Put(layout.pack(address, subscription.id, due=Due(PENDING, self.clock())))
