"""Acting on a commit: wake its waiters, push its events, and keep its watch's timer true to its status."""

from dataclasses import dataclass

import msgspec

from wakewhen.model.items import Delete, Item
from wakewhen.model.limits import SETTLING_SECONDS
from wakewhen.model.replies import Event, PushedEvent
from wakewhen.model.state import State
from wakewhen.model.watch import Definition
from wakewhen.ports import Bell, Bus, Meter, Timer, WebhookQueue
from wakewhen.rules.fence import prompt
from wakewhen.rules.timetable import next_check_at
from wakewhen.service import layout
from wakewhen.service.watches import Notice, Unsettled, Watches


def pushed(definition: Definition, item: Item) -> PushedEvent:
    event: Event = msgspec.json.decode(item.body)
    owner = definition.owner
    return {**event, "org": owner.org, "user": owner.user, "app": owner.app, "prompt": prompt(event, item.stamp)}


@dataclass(frozen=True)
class Dispatching:
    watches: Watches
    bell: Bell
    timer: Timer
    bus: Bus | None
    webhooks: WebhookQueue
    meter: Meter

    def dispatch(self, item: Item) -> None:
        """Safe to repeat. The notice stays until all of it is done, so whatever raises here is tried again."""
        ref, notice = layout.ref_at(item.address), layout.unpack(item, Notice)
        committed_at = item.due.at if item.due else 0
        try:
            self.bell.ring(ref)
        finally:
            try:
                if notice.last > notice.after:
                    self._push(ref, range(notice.after + 1, notice.last + 1), committed_at)
            finally:
                if notice.status_changed:
                    self.retime(ref, notice.status_since)
        self.watches.store.write(Delete(item.address), sync=False)

    def retime(self, ref: str, changed_at: float = 0) -> None:
        """Another dispatcher may act on a later status meanwhile, so this goes on until the status holds still."""
        (state,) = self.watches.states([ref])
        if state.status_since < changed_at if state else self._is_recent(changed_at):
            raise Unsettled
        while True:
            self._apply(ref, state)
            (later,) = self.watches.states([ref])
            if state is None or later is None or later.status == state.status:
                return
            state = later

    def _apply(self, ref: str, state: State | None) -> None:
        if state and state.status == "active":
            timetable = self.watches.definition(ref).timetable
            current_slot = timetable.time_of(timetable.slot_at(self.watches.clock()))
            self.timer.set(ref, timetable, max(next_check_at(timetable, state), current_slot))
            return
        self.timer.clear(ref)
        if state is None or state.ended:
            self.watches.retire(ref, state)

    def _push(self, ref: str, seqs: range, committed_at: float) -> None:
        found = self.watches.store.get_many([layout.definition(ref), *(layout.event(ref, seq) for seq in seqs)])
        if None in found and self._is_recent(committed_at):
            raise Unsettled
        if found[0] is None:
            return
        definition = layout.unpack(found[0], Definition)
        try:
            if self.bus:
                self.bus.publish([pushed(definition, item) for item in found[1:] if item])
        finally:
            if definition.webhook:
                self.webhooks.add(ref, seqs)
        self.meter.pushed(self.watches.clock() - committed_at)

    def _is_recent(self, committed_at: float) -> bool:
        """Whether something missing is still on its way, rather than long forgotten."""
        return self.watches.clock() - committed_at < SETTLING_SECONDS
