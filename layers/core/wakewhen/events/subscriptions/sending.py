"""One attempt to deliver one of a webhook subscription's messages."""

from dataclasses import dataclass

from msgspec.structs import replace

from wakewhen.accounts.vault import Vault
from wakewhen.events.destinations.endpoints import DeliveryFailure, Endpoints, next_attempt
from wakewhen.events.log import event_of
from wakewhen.events.subscriptions.messages import error_category, signed_message
from wakewhen.events.subscriptions.payload import ACCESS_REVOKED, occurrence
from wakewhen.events.subscriptions.records import (
    TERMINATION,
    DeliveryStatus,
    PendingMessage,
    Subscription,
    SubscriptionRecords,
    message_address,
    status_address,
    vault_context,
)
from wakewhen.events.subscriptions.termination import kind_of_watch, kinds_or_terminate
from wakewhen.model.errors import CheckFailed
from wakewhen.model.limits import EVENT_KEPT, MINUTE, WEBHOOK_SECONDS
from wakewhen.model.times import Clock
from wakewhen.model.values import Json
from wakewhen.net.ports import Web
from wakewhen.storage import layout
from wakewhen.storage.items import Conflict, Delete, Item, Put
from wakewhen.storage.store import Store

TOO_LARGE = 413
LEASE_SECONDS = 3 * WEBHOOK_SECONDS
OLD_SECRET_SECONDS = 5 * MINUTE
"""How long after a secret was replaced messages are signed with it too."""


@dataclass(frozen=True)
class SubscriptionSender:
    store: Store
    clock: Clock
    web: Web
    vault: Vault

    @property
    def _records(self) -> SubscriptionRecords:
        return SubscriptionRecords(self.store, self.clock)

    def deliver(self, subscription_id: str, number: int, attempt: int) -> float | None:
        """Return the seconds until the next attempt, or None if there is to be none."""
        stored = self._records.get(subscription_id)
        if stored is None or self.clock() >= stored.subscription.expires_at:
            return None
        subscription = stored.subscription
        item = self.store.get(message_address(subscription, number))
        if item is None or (subscription.terminated and number != TERMINATION):
            return None
        try:
            if subscription.terminated:
                return self._attempt(subscription, item, {"type": "terminated", "error": ACCESS_REVOKED}, attempt)
            message, kinds = layout.unpack(item, PendingMessage), kinds_or_terminate(self._records, stored)
            if not kinds or (message.event and kind_of_watch(self._records, message.event[0]) not in (None, *kinds)):
                self.store.write(Delete(item.address), sync=False)
                return None
            return self._attempt(subscription, item, self._body(subscription, number, message), attempt)
        except Conflict:
            return LEASE_SECONDS

    def _body(self, subscription: Subscription, number: int, message: PendingMessage) -> Json:
        event = self.store.get(layout.event(*message.event)) if message.event else None
        body = occurrence(event_of(event)) if event and layout.is_kept(event, self.clock()) else {"type": "gap"}
        return {**body, "cursor": str(self._records.watermark(subscription, sending=number))}

    def _attempt(self, subscription: Subscription, item: Item, body: Json, attempt: int) -> float | None:
        """Take a lease first: a message can be in the queue twice, and each delivery may cost a model run."""
        message = layout.unpack(item, PendingMessage)
        if 0 < message.lease_until - self.clock() <= LEASE_SECONDS:
            return LEASE_SECONDS
        leased = layout.pack(item.address, replace(message, lease_until=self.clock() + LEASE_SECONDS), item.ttl)
        self.store.write(Put(leased, item.stamp), sync=False)

        failure, delay = self._send(subscription, message.token, body), None
        if failure and failure.status != TOO_LARGE:
            delay = next_attempt(failure, attempt, self.clock() - message.created_at)
        done = Put(layout.pack(item.address, message, item.ttl)) if delay else Delete(item.address)
        self.store.write(done, sync=False)
        self._note(subscription, failure)
        return delay

    def _send(self, subscription: Subscription, token: str, body: Json) -> DeliveryFailure | None:
        org, now = subscription.subscriber.org, self.clock()
        in_use = subscription.secrets[: 2 if now - subscription.secrets[0].since < OLD_SECRET_SECONDS else 1]
        try:
            opened = [self.vault.open(each.sealed, vault_context(org, subscription.id)).decode() for each in in_use]
        except CheckFailed as failed:
            return DeliveryFailure(failed.failure.message)
        message = signed_message(subscription.id, opened, token, body, now)
        return Endpoints(self.store, self.clock, self.web).send(org, subscription.url, token, message)

    def _note(self, subscription: Subscription, failure: DeliveryFailure | None) -> None:
        """Store the outcome for the next refresh to show, unless nothing was sent."""
        now = self.clock()
        if failure is None:
            status = DeliveryStatus(now)
        elif failure.status or failure.code:
            before = self._records.status(subscription)
            status = DeliveryStatus(before.last_delivery_at, error_category(failure), before.failed_since or now)
        else:
            return
        self.store.write(Put(layout.pack(status_address(subscription), status, now + EVENT_KEPT)), sync=False)
