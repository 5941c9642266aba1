"""Judges one post to a channel, and commits its event together with the record that drops a repeat."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from msgspec.structs import replace

from wakewhen.conditions.readings import ConditionMemory
from wakewhen.conditions.spec import ConditionSet
from wakewhen.content.page import Page
from wakewhen.model import limits
from wakewhen.model.errors import CheckFailed, Refusal
from wakewhen.model.replies import Posted
from wakewhen.model.secrets import hash_secret
from wakewhen.model.values import Json
from wakewhen.rules.invisible import cleaned
from wakewhen.rules.truncate import fit, measure
from wakewhen.sandbox.ports import Sandbox
from wakewhen.sandbox.script_session import event_data
from wakewhen.sources.outcomes import Outcome, Ran, failure_of
from wakewhen.storage import layout
from wakewhen.storage.items import ABSENT, Address, Put
from wakewhen.watches.checking.decide import decide
from wakewhen.watches.repository import Watches
from wakewhen.watches.update import Update, Watch

_LOCKS = [threading.Lock() for _ in range(64)]
"""Posts to one channel take turns within a process, or most of a burst would lose its commit and be read again."""


@dataclass(frozen=True)
class Receiver:
    watches: Watches
    sandbox: Sandbox
    read: Callable[[Watch, Page], Outcome]

    def receive(self, ref: str, page: Page, delivery_id: str | None, now: float) -> Posted:
        seen = layout.of_watch(ref, f"post#{hash_secret(delivery_id)}") if delivery_id else None
        along = [Put(layout.pack(seen, b"", now + limits.DELIVERY_ID_KEPT), ABSENT)] if seen else []
        with _LOCKS[hash(ref) % len(_LOCKS)]:
            _, update = self.watches.try_change(ref, partial(self._judge, page, self._data(page), seen), *along)
        return {"fired": bool(update and update.triggers), "duplicate": update is None}

    def _data(self, page: Page) -> Json:
        """The post as an event can carry it: its JSON, or else its text."""
        try:
            return cleaned(event_data(self.sandbox.extract(page, None).decode()))
        except CheckFailed as failed:
            raise Refusal("invalid_request", f"The post could not be read. {failed.failure.message}") from None

    def _judge(self, page: Page, data: Json, seen: Address | None, watch: Watch, now: float) -> Update | None:
        definition, state, now = watch.definition, watch.state, round(now, 3)
        if seen and self.watches.holds(seen):
            return None
        if state.status != "active":
            raise Refusal("gone" if state.ended else "conflict", f"This channel is {state.status}.")
        if not definition.conditions.conditions:
            update = decide(definition, state, Ran([data]), now, now)
        else:
            state = replace(state, readings=_afresh(definition.conditions, state.readings))
            outcome = self.read(watch._replace(state=state), page)
            if failure := failure_of(outcome):
                raise Refusal("invalid_request", f"The post could not be read. {failure.message}")
            update = _with_post(decide(definition, state, outcome, now, now), data, now)
        if update.triggers and len(state.emits.times(now)) >= limits.EMITS_PER_HOUR:
            message = f"A channel may have {limits.EMITS_PER_HOUR} events in an hour. Send this again later."
            raise Refusal("limit_reached", message)
        return update


def _afresh(spec: ConditionSet, memory: ConditionMemory) -> ConditionMemory:
    """Forget what earlier posts matched or lacked. Only baselines, and what `crossing` needs, carry over."""
    marks = [
        replace(mark, unknowns=-1, memo=mark.memo if each.is_change or spec.fire_policy == "crossing" else None)
        for each, mark in zip(spec.conditions, memory.marks_for(spec), strict=True)
    ]
    return replace(memory, marks=tuple(marks))


def _with_post(update: Update, data: Json, now: float) -> Update:
    """Add as much of the post to its trigger as fits, and count the trigger against the hourly limit."""
    events = []
    for event in update.events:
        body, cut = fit({"body": data}, max(limits.EVENT_BYTES - measure(event.data) - 50, 30))
        events.append(event._replace(data={**event.data, **body, **({"truncated": True} if cut else {})}))
    state = replace(update.state, emits=update.state.emits.after(update.triggers, now))
    return replace(update, state=state, events=tuple(events))
