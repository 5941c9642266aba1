"""Turns an inbox's new events into messages for its webhook subscriptions, and queues them.

One write stores the messages, moves the subscription's position and lists them as not yet queued. The list is cleared
only after they are queued, so a crash loses none. It can queue one twice, which sending allows for.
"""

from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from msgspec.structs import replace

from wakewhen.accounts.policy import ACTION
from wakewhen.accounts.records import Owner
from wakewhen.events.inbox import FILED_PER_WRITE, Inboxes
from wakewhen.events.ports import WebhookQueue
from wakewhen.events.subscriptions.reading import first_events
from wakewhen.events.subscriptions.records import StoredSubscription, Subscription, SubscriptionRecords
from wakewhen.model.times import Clock
from wakewhen.storage import layout
from wakewhen.storage.items import Conflict, Delete, Item, NotYetReadable
from wakewhen.storage.store import Store


@dataclass(frozen=True)
class SubscriptionDispatcher:
    """Both methods are safe to repeat."""

    store: Store
    clock: Clock
    queue: WebhookQueue

    @property
    def _records(self) -> SubscriptionRecords:
        return SubscriptionRecords(self.store, self.clock)

    def dispatch_inbox(self, owner: Owner) -> None:
        """Queue what all of a user's subscriptions are owed, after events were filed."""
        for stored in self._records.live(owner.org, owner.user):
            self._catch_up(stored.subscription.id)

    def dispatch(self, outbox_entry: Item) -> None:
        """Queue what one subscription is owed, after it was created or terminated."""
        self._catch_up(layout.unpack(outbox_entry, str))
        self.store.write(Delete(outbox_entry.address), sync=False)

    def _catch_up(self, subscription_id: str) -> None:
        while stored := self._records.get(subscription_id):
            with suppress(Conflict):
                self._queue_all(*stored)
                return

    def _queue_all(self, subscription: Subscription, stamp: str) -> None:
        """Raises Conflict if another writer changes the subscription meanwhile."""
        last = Inboxes(self.store, self.clock).position(subscription.subscriber).last_seq
        while True:
            if subscription.unqueued:
                self.queue.add(subscription.id, subscription.unqueued)
            if subscription.position >= last or not self._records.is_live(subscription):
                break
            subscription, stamp = self._store_next_messages(subscription, stamp)
        if subscription.unqueued:
            self.store.write(self._records.put(replace(subscription, unqueued=()), stamp), sync=False)

    def _store_next_messages(self, subscription: Subscription, stamp: str) -> StoredSubscription:
        # Sending checks which kinds of watch the subscriber may read.
        wanted, after = partial(subscription.only.keeps, list(ACTION)), subscription.position
        page = first_events(
            Inboxes(self.store, self.clock).read(subscription.subscriber, after, wanted), FILED_PER_WRITE
        )
        if page.cursor == after:
            raise NotYetReadable
        events: dict[int, tuple[str, int] | None] = {n: (event["jobId"], event["seq"]) for n, event in page.events}
        # The message about a gap takes a number that no event has.
        if page.missed and (unused := next((n for n in range(after + 1, page.cursor + 1) if n not in events), None)):
            events[unused] = None
        moved = replace(subscription, position=page.cursor, unqueued=tuple(sorted(events)))
        put = self._records.put(moved, stamp)
        messages = [self._records.new_message(subscription, number, event) for number, event in events.items()]
        self.store.write(put, *messages, sync=False)
        return StoredSubscription(moved, put.item.stamp)
