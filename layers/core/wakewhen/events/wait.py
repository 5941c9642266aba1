"""Waits for the events of watches. A secret opens them, and is checked again on every read."""

import heapq
import hmac
import math
from collections.abc import AsyncGenerator, Callable, Hashable, Mapping, Sequence
from contextlib import aclosing
from functools import partial
from typing import NamedTuple, TypeAlias, TypeVar

from wakewhen.events.log import event_of, read_log
from wakewhen.events.ports import SharedReads, WaiterNotifier
from wakewhen.model import limits
from wakewhen.model.enums import Status
from wakewhen.model.errors import Refusal
from wakewhen.model.replies import Event, Waited, WaitedMany
from wakewhen.model.secrets import hash_secret, ref_in
from wakewhen.model.settings import Settings
from wakewhen.model.times import Clock
from wakewhen.storage import layout
from wakewhen.storage.store import Store
from wakewhen.watches.repository import Watches
from wakewhen.watches.state import State

Result = TypeVar("Result")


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


class Waking:
    """One turn of a wait. The reader may set `wake_at` to shorten the next sleep, or to 0 to skip it."""

    def __init__(self) -> None:
        self.registered = self.slept = False
        self.wake_at = math.inf
        self.shared: SharedReads | None = None

    def once(self, key: Hashable, read: Callable[[], Result]) -> Result:
        """Read, unless another waiter that the same notification woke has just read the same."""
        if self.shared is None:
            return read()
        if key not in self.shared:
            self.shared[key] = read()
        result: Result = self.shared[key]
        return result


Refs: TypeAlias = Mapping[str, str]
"""The refs of watches that are named without their secrets. The caller's right to them has been checked."""

_NO_REFS: Refs = {}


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

    async def wait(self, secret: str, after: int, seconds: float, refs: Refs = _NO_REFS) -> Waited:
        (batch,) = (await self._first({secret: after}, seconds, refs)).values()
        reply: Waited = {"events": batch.events, "cursor": batch.cursor, "status": batch.status, "reason": batch.reason}
        if batch.missed:
            reply["missed"] = batch.missed
        return reply

    async def wait_many(self, cursors: Mapping[str, int], seconds: float, refs: Refs = _NO_REFS) -> WaitedMany:
        batches = await self._first(cursors, seconds, refs)
        reply: WaitedMany = {
            "events": list(heapq.merge(*(each.events for each in batches.values()), key=lambda event: event["time"])),
            "after": {secret: batch.cursor for secret, batch in batches.items()},
            "ended": {secret: {"status": b.status, "reason": b.reason} for secret, b in batches.items() if b.ended},
        }
        if missed := sum(batch.missed for batch in batches.values()):
            reply["missed"] = missed
        return reply

    async def wakings(
        self, channels: Sequence[str], seconds: float, reread: float = limits.REREAD_SECONDS
    ) -> AsyncGenerator[Waking, None]:
        """Yield whenever a reader should look: at once, after each notification, and when the time is up."""
        deadline, waking = self._clock() + seconds, Waking()
        # Registering costs a write, so the reader looks once without it.
        yield waking
        if seconds <= 0:
            return
        with self._notifier.listen(channels, seconds, self._settings.max_waiters_per_watch) as listener:
            waking.registered = True
            while True:
                # The first of these comes after registering, so no commit falls between a read and a notification.
                yield waking
                now = self._clock()
                if not 0 < deadline - now <= seconds + 1 or self._closing:
                    return
                waking.shared = None
                if waking.wake_at:
                    waking.shared = await listener.wait(max(min(deadline, now + reread, waking.wake_at) - now, 0.001))
                waking.slept = True

    async def follow(
        self,
        cursors: Mapping[str, int],
        seconds: float,
        reread: float = limits.REREAD_SECONDS,
        refs: Refs = _NO_REFS,
        most: int = limits.EVENTS_PER_REPLY,
    ) -> AsyncGenerator[dict[str, Batch], None]:
        """Yield every read, empty ones too, each going on from the last, until the time is up or all have ended."""
        channels = [refs.get(name) or ref_in(name) or "" for name in cursors]
        async with aclosing(self.wakings(channels, seconds, reread)) as wakings:
            async for waking in wakings:
                batches = waking.once((*cursors.items(), *refs.items(), most), partial(self.read, cursors, refs, most))
                ended = all(batch.ended for batch in batches.values())
                # An empty read waits until the waiter is registered, which can still be refused.
                if waking.registered or seconds <= 0 or ended or any(batch.has_news for batch in batches.values()):
                    yield batches
                if ended:
                    return
                cursors = {name: batch.cursor for name, batch in batches.items()}
                expiries = [batch.state.life.expires_at for batch in batches.values() if not batch.state.ended]
                has_events = any(batch.events for batch in batches.values())
                waking.wake_at = 0 if has_events else min(expiries, default=math.inf)

    def read(
        self, cursors: Mapping[str, int], refs: Refs = _NO_REFS, most: int = limits.EVENTS_PER_REPLY
    ) -> dict[str, Batch]:
        found = [refs.get(name) or ref_in(name) or "unknown" for name in cursors]
        states = self._watches.states(found)
        batches, room = {}, most
        for place, ((name, after), ref, state) in enumerate(zip(cursors.items(), found, states, strict=True), 1):
            if state is None or not (name in refs or hmac.compare_digest(state.secret_hash, hash_secret(name))):
                raise unknown_secret() if len(cursors) == 1 else unknown_secret(f"secret number {place} of these")
            page = read_log(self._store, layout.of_watch(ref).partition, state.log, after, room, self._clock())
            events = [event_of(item) for item in page.items]
            ended = state.ended and page.cursor >= state.log.last_seq
            batches[name] = Batch(events, page.cursor, page.missed, ended, state)
            room -= len(events)
        return batches

    async def _first(self, cursors: Mapping[str, int], seconds: float, refs: Refs) -> dict[str, Batch]:
        """A watch that had already ended does not cut short a wait on others, so cursors can be passed back whole."""
        ended_before = None
        async with aclosing(self.follow(cursors, seconds, refs=refs)) as reads:
            async for batches in reads:
                ended = sum(batch.ended for batch in batches.values())
                ended_before = ended if ended_before is None else ended_before
                if ended == len(batches) or ended > ended_before or any(each.has_news for each in batches.values()):
                    break
        return batches
