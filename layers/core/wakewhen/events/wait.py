"""Waiting for events. The secret is the only authentication, and it is checked again on every read."""

import heapq
import hmac
from collections.abc import AsyncGenerator, Mapping
from contextlib import aclosing
from typing import NamedTuple

import msgspec

from wakewhen.events.ports import WaiterNotifier
from wakewhen.model import limits
from wakewhen.model.enums import Status
from wakewhen.model.errors import Refusal
from wakewhen.model.replies import Event, Waited, WaitedMany
from wakewhen.model.secrets import hash_secret, ref_in
from wakewhen.model.settings import Settings
from wakewhen.model.times import Clock, from_iso
from wakewhen.storage import layout
from wakewhen.storage.store import Store
from wakewhen.watches.repository import Watches
from wakewhen.watches.state import State


class Batch(NamedTuple):
    """What one watch has for a waiter. It has `ended` only once the cursor is at the last event."""

    events: list[Event]
    cursor: int
    missed: int
    ended: bool
    state: State

    @property
    def has_news(self) -> bool:
        return bool(self.events or self.missed)

    @property
    def status(self) -> Status:
        return "active" if self.state.ended and not self.ended else self.state.status

    @property
    def reason(self) -> str | None:
        return self.state.life.reason if self.ended else None


def unknown_secret(which: str = "this secret") -> Refusal:
    return Refusal(
        "not_found",
        f"No watch has {which}. It starts with mon_ and is shown once, at the start; rotating a watch replaces it, "
        "and a watch is forgotten 7 days after its end.",
    )


class Waiting:
    def __init__(
        self, store: Store, clock: Clock, watches: Watches, notifier: WaiterNotifier, settings: Settings
    ) -> None:
        self._store = store
        self._clock = clock
        self._watches = watches
        self._notifier = notifier
        self._settings = settings
        self._closing = False

    def close(self) -> None:
        """End every wait at its next read, as if its time were up."""
        self._closing = True

    async def wait(self, secret: str, after: int, seconds: float) -> Waited:
        (batch,) = (await self._first({secret: after}, seconds)).values()
        reply: Waited = {"events": batch.events, "cursor": batch.cursor, "status": batch.status, "reason": batch.reason}
        if batch.missed:
            reply["missed"] = batch.missed
        return reply

    async def wait_many(self, cursors: Mapping[str, int], seconds: float) -> WaitedMany:
        batches = await self._first(cursors, seconds)
        reply: WaitedMany = {
            "events": list(heapq.merge(*(each.events for each in batches.values()), key=lambda event: event["time"])),
            "after": {secret: batch.cursor for secret, batch in batches.items()},
            "ended": {secret: {"status": b.status, "reason": b.reason} for secret, b in batches.items() if b.ended},
        }
        if missed := sum(batch.missed for batch in batches.values()):
            reply["missed"] = missed
        return reply

    async def follow(
        self, cursors: Mapping[str, int], seconds: float, reread: float = limits.REREAD_SECONDS
    ) -> AsyncGenerator[dict[str, Batch], None]:
        """Every read of a wait, empty ones too, each going on from the last. The final one is made when time is up."""
        clock = self._clock
        deadline = clock() + seconds
        batches = self.read(cursors)
        refs = [ref_in(secret) or "" for secret, batch in batches.items() if not batch.ended]
        # Registering costs a write, so a waiter that already has its answer is given it first.
        if seconds <= 0 or not refs or any(batch.has_news for batch in batches.values()):
            yield batches
            if seconds <= 0 or not refs:
                return
            cursors = {secret: batch.cursor for secret, batch in batches.items()}
        with self._notifier.listen(refs, seconds, self._settings.max_waiters_per_watch) as listener:
            while True:
                # The first of these comes after registering, so that no commit falls between a read and a notification.
                batches = self.read(cursors)
                yield batches
                cursors = {secret: batch.cursor for secret, batch in batches.items()}
                now = clock()
                if not 0 < deadline - now <= seconds + 1 or self._closing:
                    return
                if not any(batch.events for batch in batches.values()):
                    expiries = [batch.state.life.expires_at for batch in batches.values() if not batch.state.ended]
                    await listener.wait(max(min(deadline, now + reread, *expiries) - now, 0.001))

    def read(self, cursors: Mapping[str, int]) -> dict[str, Batch]:
        refs = [ref_in(secret) or "unknown" for secret in cursors]
        states = self._watches.states(refs)
        batches, room = {}, limits.EVENTS_PER_REPLY
        for place, ((secret, after), ref, state) in enumerate(zip(cursors.items(), refs, states, strict=True), 1):
            if state is None or not hmac.compare_digest(state.secret_hash, hash_secret(secret)):
                raise unknown_secret() if len(cursors) == 1 else unknown_secret(f"secret number {place} of these")
            batches[secret] = self._batch(ref, state, after, room)
            room -= len(batches[secret].events)
        return batches

    async def _first(self, cursors: Mapping[str, int], seconds: float) -> dict[str, Batch]:
        """A watch that had already ended does not cut short a wait on others, so cursors can be passed back whole."""
        ended_before = None
        async with aclosing(self.follow(cursors, seconds)) as reads:
            async for batches in reads:
                ended = sum(batch.ended for batch in batches.values())
                ended_before = ended if ended_before is None else ended_before
                if ended == len(batches) or ended > ended_before or any(each.has_news for each in batches.values()):
                    break
        return batches

    def _batch(self, ref: str, state: State, after: int, room: int) -> Batch:
        events: list[Event] = []
        cursor, missed = after, 0
        while room and cursor < state.log.last_seq and not events:
            events, reached = self._stored_events(ref, state, cursor, room)
            missed += reached - cursor - len(events)
            if reached == cursor:
                break
            cursor = reached
        return Batch(events, cursor, missed, state.ended and cursor >= state.log.last_seq, state)

    def _stored_events(self, ref: str, state: State, cursor: int, room: int) -> tuple[list[Event], int]:
        """The events that follow `cursor`, and how far that reaches.

        A commit's items can become readable one by one. So a hole among the latest commits is waited for, and only
        an older one is taken for events that were kept for their 30 days and deleted.
        """
        now = self._clock()
        gone_up_to = state.log.last_seq if now - state.log.last_at >= limits.EVENT_KEPT else state.log.recent_seq - 1
        partition, name = layout.event(ref, cursor)
        items = self._store.query(partition, layout.EVENTS, name, min(room, state.log.last_seq - cursor))
        events: list[Event] = []
        for item in items:
            event: Event = msgspec.json.decode(item.body)
            after_hole = event["seq"] > max(cursor, gone_up_to) + 1
            if event["seq"] > state.log.last_seq or (
                after_hole and now - from_iso(event["time"]) < limits.SETTLING_SECONDS
            ):
                break
            cursor = event["seq"]
            if layout.is_kept(item, now):
                events.append(event)
        return events, cursor if items else max(cursor, gone_up_to)
