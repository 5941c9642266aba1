"""Starts, refreshes and ends a caller's webhook subscriptions."""

import secrets
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import urlsplit

from msgspec.structs import replace

from wakewhen.accounts.audit import Audit
from wakewhen.accounts.records import Bearer, Caller, Owner
from wakewhen.accounts.vault import Vault
from wakewhen.events.owner_waits import InboxFilter
from wakewhen.events.subscriptions.reading import Interest, SubscriptionReader
from wakewhen.events.subscriptions.records import (
    DeliveryStatus,
    SigningSecret,
    StoredSubscription,
    Subscription,
    SubscriptionRecords,
    subscription_address,
    subscription_id,
    vault_context,
)
from wakewhen.events.subscriptions.verification import Verifier
from wakewhen.model.errors import Refusal
from wakewhen.model.secrets import hash_secret
from wakewhen.model.times import Clock
from wakewhen.net.ports import Web
from wakewhen.storage.items import ABSENT, Conflict, Delete, Put
from wakewhen.storage.store import Store

MOST_PER_USER = 50


class Subscribed(NamedTuple):
    id: str
    expires_at: float
    cursor: int
    truncated: bool = False
    status: DeliveryStatus | None = None
    """Only after a refresh."""


@dataclass(frozen=True)
class WebhookSubscriptions:
    store: Store
    clock: Clock
    reader: SubscriptionReader
    web: Web
    vault: Vault
    audit: Audit

    @property
    def _records(self) -> SubscriptionRecords:
        return SubscriptionRecords(self.store, self.clock)

    def subscribe(self, caller: Caller, interest: Interest, url: str, secret: str, seconds: float) -> Subscribed:
        """Refresh the subscription if it is live, in which case the cursor is ignored. Otherwise create it."""
        records, owner = self._records, caller.owner
        its_id, start = subscription_id(owner, url, interest.only), self.reader.start(caller, interest)
        while True:
            stored = records.get(its_id)
            with suppress(Conflict):
                if stored and records.is_live(stored.subscription):
                    return self._refresh(caller, stored, secret, seconds)
                self._admit(owner, its_id, url, secret)
                subscription = Subscription(
                    id=its_id,
                    generation=secrets.token_hex(16),
                    subscriber=Bearer.of(caller.key),
                    url=url,
                    only=interest.only,
                    secrets=(self._seal(owner, its_id, secret),),
                    expires_at=self.clock() + seconds,
                    position=start.cursor,
                )
                self.store.write(
                    records.put(subscription, stored.stamp if stored else ABSENT),
                    records.outbox_entry(subscription),
                    self._audit_record(owner, "subscription.create", subscription),
                )
                return Subscribed(its_id, subscription.expires_at, start.cursor, start.truncated)

    def unsubscribe(self, caller: Caller, only: InboxFilter, url: str) -> None:
        stored = self._records.get(subscription_id(caller.owner, url, only))
        if stored is None or not self._records.is_live(stored.subscription):
            raise Refusal(
                "not_found", "This key has no subscription with these arguments and this URL.", "subscription"
            )
        record = self._audit_record(caller.owner, "subscription.delete", stored.subscription)
        self.store.write(Delete(subscription_address(stored.subscription.id)), record)

    def _admit(self, owner: Owner, its_id: str, url: str, secret: str) -> None:
        """Check the quota, and verify the URL unless this key already has a subscription that delivers to it."""
        others = [each.subscription for each in self._records.live(owner.org, owner.user)]
        if len(others) >= MOST_PER_USER:
            message = f"You have your {MOST_PER_USER} subscriptions. Unsubscribe from one, or let it expire."
            raise Refusal("limit_reached", message, "subscriptions")
        if not any((each.subscriber.key_id, each.url) == (owner.key_id, url) for each in others):
            Verifier(self.store, self.clock, self.web).verify(owner, its_id, url, secret)

    def _refresh(self, caller: Caller, stored: StoredSubscription, secret: str, seconds: float) -> Subscribed:
        records, (subscription, stamp) = self._records, stored
        current = subscription.secrets[0]
        if current.hash != hash_secret(secret):
            subscription = replace(subscription, secrets=(self._seal(caller.owner, subscription.id, secret), current))
        subscription = replace(subscription, subscriber=Bearer.of(caller.key), expires_at=self.clock() + seconds)
        self.store.write(records.put(subscription, stamp))
        cursor, status = records.watermark(subscription), records.status(subscription)
        return Subscribed(subscription.id, subscription.expires_at, cursor, status=status)

    def _seal(self, owner: Owner, its_id: str, secret: str) -> SigningSecret:
        sealed = self.vault.seal(secret.encode(), vault_context(owner.org, its_id))
        return SigningSecret(sealed, hash_secret(secret), self.clock())

    def _audit_record(self, owner: Owner, action: str, subscription: Subscription) -> Put:
        return self.audit.record(owner, action, subscription.id, detail=f"to {urlsplit(subscription.url).hostname}")
