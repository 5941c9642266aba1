"""Acts on a commit: wakes its waiters, files and pushes its events, and updates its watch's timer."""

from contextlib import ExitStack, suppress
from dataclasses import dataclass

from wakewhen.events.inbox import Inboxes
from wakewhen.events.log import event_of
from wakewhen.events.ports import Bus, WaiterNotifier, WebhookQueue
from wakewhen.events.subscriptions.queueing import SubscriptionDispatcher
from wakewhen.events.subscriptions.records import PARTITION_PREFIX
from wakewhen.model.limits import MINUTE, SETTLING_SECONDS
from wakewhen.model.replies import PushedEvent
from wakewhen.model.times import Clock
from wakewhen.rules.fence import prompt
from wakewhen.schedules.progress import next_check_at
from wakewhen.schedules.timer import Timer
from wakewhen.schedules.timetable import Timetable
from wakewhen.storage import layout
from wakewhen.storage.items import Delete, Item, NotYetReadable
from wakewhen.storage.store import Store
from wakewhen.watches.commit import OutboxEntry
from wakewhen.watches.definition import Definition
from wakewhen.watches.migration import definition_of
from wakewhen.watches.ports import Metrics
from wakewhen.watches.repository import Watches, WatchNotFound
from wakewhen.watches.state import State, pending_final_check

FINAL_CHECK_HORIZON = 2.5 * MINUTE
"""Longer than the time between two sweeps, even if the second is late."""


def pushed(definition: Definition, item: Item) -> PushedEvent:
    event = event_of(item)
    owner = definition.owner
    return {**event, "org": owner.org, "user": owner.user, "app": owner.app, "prompt": prompt(event, item.stamp)}


@dataclass(frozen=True)
class Dispatcher:
    store: Store
    clock: Clock
    watches: Watches
    notifier: WaiterNotifier
    timer: Timer
    bus: Bus | None
    webhooks: WebhookQueue
    metrics: Metrics

    def dispatch(self, item: Item) -> None:
        """Safe to repeat. The outbox entry stays until all of it is done, so whatever raises here is tried again."""
        if item.address.partition.startswith(PARTITION_PREFIX):
            SubscriptionDispatcher(self.store, self.clock, self.webhooks).dispatch(item)
            return
        ref, entry = layout.ref_at(item.address), layout.unpack(item, OutboxEntry)
        committed_at = item.due.at if item.due else 0
        # These run in reverse order, and each runs even if an earlier one raised.
        with ExitStack() as steps:
            if entry.status_changed or entry.revision:
                steps.callback(self.retime, ref, entry.status_since, entry.revision)
            if entry.last > entry.after:
                steps.callback(self._push, ref, range(entry.after + 1, entry.last + 1), committed_at)
            if entry.last > entry.after or entry.backfill:
                steps.callback(self._file, ref, entry.last, committed_at)
            steps.callback(self.notifier.notify, ref)
        self.store.write(Delete(item.address), sync=False)

    def retime(self, ref: str, changed_at: float = 0, revision: int = 0) -> None:
        """Make the timer match the watch. Repeat if the watch changed meanwhile, as another dispatcher may race."""
        (state,) = self.watches.states([ref])
        behind = (state.life.since < changed_at or state.revision < revision) if state else self._is_recent(changed_at)
        if behind:
            raise NotYetReadable
        while True:
            self._apply(ref, state)
            (later,) = self.watches.states([ref])
            if state is None or later is None or (later.status, later.revision) == (state.status, state.revision):
                return
            state = later

    def plan_final_check(self, ref: str, timetable: Timetable, state: State, horizon: float) -> None:
        """Have the watch checked just before it expires, if that is within `horizon` seconds."""
        time = pending_final_check(timetable, state)
        if state.status == "active" and time and time - self.clock() < horizon:
            self.timer.once(ref, time)

    def _apply(self, ref: str, state: State | None) -> None:
        if state and state.status == "active":
            timetable = self.watches.load(ref).definition.schedule
            self.plan_final_check(ref, timetable, state, FINAL_CHECK_HORIZON)
            current_slot = timetable.time_of(timetable.slot_at(self.clock()))
            if timetable.interval:
                self.timer.set(ref, timetable, max(next_check_at(timetable, state.progress), current_slot))
            return
        self.timer.clear(ref)
        if state is None or state.ended:
            self.watches.retire(ref, state)

    def _file(self, ref: str, last: int, committed_at: float) -> None:
        filed = 0
        with suppress(WatchNotFound):
            definition, state, _ = self.watches.load(ref)
            filed = Inboxes(self.store, self.clock).file(definition, state.log)
            self.notifier.notify(layout.inbox_channel(definition.owner.org, definition.owner.user))
            SubscriptionDispatcher(self.store, self.clock, self.webhooks).dispatch_inbox(definition.owner)
        if filed < last and self._is_recent(committed_at):
            raise NotYetReadable

    def _push(self, ref: str, seqs: range, committed_at: float) -> None:
        found = self.store.get_many([layout.definition(ref), *(layout.event(ref, seq) for seq in seqs)])
        if None in found and self._is_recent(committed_at):
            raise NotYetReadable
        if found[0] is None:
            return
        definition = definition_of(found[0])
        try:
            if self.bus:
                self.bus.publish([pushed(definition, item) for item in found[1:] if item])
        finally:
            if definition.destinations.webhook:
                self.webhooks.add(ref, seqs)
            for name in definition.destinations.notify:
                self.webhooks.add(ref, seqs, name)
        self.metrics.pushed(self.clock() - committed_at)

    def _is_recent(self, committed_at: float) -> bool:
        """Whether the commit is so recent that its items may not be readable yet."""
        return self.clock() - committed_at < SETTLING_SECONDS
