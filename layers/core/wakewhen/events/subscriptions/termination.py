"""Terminates the webhook subscriptions whose subscribers have lost access."""

from contextlib import suppress

from msgspec.structs import replace

from wakewhen.accounts.callers import Callers
from wakewhen.events.owner_waits import readable_kinds
from wakewhen.events.subscriptions.records import TERMINATION, StoredSubscription, Subscription, SubscriptionRecords
from wakewhen.model.enums import Kind
from wakewhen.model.limits import WEBHOOK_RETRIED_FOR
from wakewhen.model.times import Clock
from wakewhen.storage.items import Conflict
from wakewhen.storage.store import Store
from wakewhen.watches.repository import Watches, WatchNotFound


def kinds_or_terminate(records: SubscriptionRecords, stored: StoredSubscription) -> list[Kind]:
    """Return the kinds of watch whose events the subscription may still carry. If there are none, terminate it.

    Raises Conflict if the subscription has changed since it was read.
    """
    subscription = stored.subscription
    if kinds := _permitted_kinds(records, subscription):
        return kinds
    # The record stays for as long as the last message is retried, since it holds the secret.
    expires_at = records.clock() + WEBHOOK_RETRIED_FOR
    ended = replace(subscription, terminated=True, unqueued=(TERMINATION,), expires_at=expires_at)
    records.store.write(
        records.put(ended, stored.stamp), records.new_message(ended, TERMINATION), records.outbox_entry(ended)
    )
    return []


def terminate_revoked(store: Store, clock: Clock, org: str) -> None:
    """Check all of an organisation's subscriptions. Sending checks again, so one that is missed gets no event."""
    records = SubscriptionRecords(store, clock)
    for stored in records.live(org):
        with suppress(Conflict):
            kinds_or_terminate(records, stored)


def _permitted_kinds(records: SubscriptionRecords, subscription: Subscription) -> list[Kind]:
    caller = Callers(records.store, records.clock).for_bearer(subscription.subscriber)
    kinds = readable_kinds(caller) if caller else []
    watch_kind = kind_of_watch(records, subscription.only.ref) if subscription.only.ref else None
    return kinds if watch_kind in (None, *kinds) else []


def kind_of_watch(records: SubscriptionRecords, ref: str) -> Kind | None:
    """Return None if the watch has been forgotten."""
    with suppress(WatchNotFound):
        return Watches(records.store, records.clock).latest_definition(ref).kind
    return None
