"""Loading watches and committing their steps. Nothing else writes a watch."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import zip_longest

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from wakewhen.model.errors import Refusal
from wakewhen.model.items import (
    ABSENT,
    PENDING,
    WRITE_CHANGES,
    Add,
    Change,
    Conflict,
    Delete,
    Due,
    Item,
    Put,
    StoreUnavailable,
)
from wakewhen.model.limits import ENDED_KEPT, EVENT_KEPT, SETTLING_SECONDS
from wakewhen.model.replies import Event
from wakewhen.model.state import State
from wakewhen.model.steps import Happening, Step, Watch
from wakewhen.model.times import iso
from wakewhen.model.watch import Definition, Kind, Owner, PageSpec, Timetable
from wakewhen.ports import Clock, Store
from wakewhen.rules import lifecycle
from wakewhen.rules.fitting import fitted
from wakewhen.rules.masking import mask_url
from wakewhen.service import layout

ATTEMPTS = 20
"""Each lost attempt means that another writer got through, so this many in a row is never ordinary."""

Move = Callable[[Watch, float], Step | None]
"""From a watch and the time to its next step, or None to leave it as it is."""

_STATE = msgspec.json.Decoder(State)


class Listing(Struct, frozen=True):
    """What a list needs of a definition, which can be 64 KB of script."""

    ref: str
    kind: Kind
    name: str
    owner: Owner
    created_at: float
    timetable: Timetable
    page_url: str | None

    @classmethod
    def of(cls, watch: Definition) -> "Listing":
        page_url = mask_url(watch.spec.url) if isinstance(watch.spec, PageSpec) else None
        return cls(watch.ref, watch.kind, watch.name, watch.owner, watch.created_at, watch.timetable, page_url)


class Notice(Struct, frozen=True):
    """Marks what a commit did as pending until it is dispatched: events after `after` up to `last`, a new status."""

    after: int
    last: int
    status_changed: bool
    status_since: float = 0
    """The notice may be readable before the state that has this."""


class Unsettled(StoreUnavailable):
    def __init__(self) -> None:
        super().__init__("a part of a commit cannot be read yet")


class Unknown(Refusal):
    def __init__(self) -> None:
        super().__init__("not_found", "There is no such watch, or it is someone else's. Check the name, or list yours.")


class Watches:
    def __init__(self, store: Store, clock: Clock) -> None:
        self.store = store
        self.clock = clock
        self.definition = lru_cache(maxsize=20_000)(self._definition)

    def _definition(self, ref: str) -> Definition:
        item = self.store.get(layout.definition(ref))
        if item is None:
            raise Unknown
        return layout.unpack(item, Definition)

    def load(self, ref: str) -> Watch:
        """The watch as it is now: one whose time has run out is expired first. Raises Unknown."""
        watch = self._stored(ref)
        return self.change(ref, lambda *_: None) if lifecycle.has_run_out(watch.state, self.clock()) else watch

    def states(self, refs: Sequence[str]) -> list[State | None]:
        """As `load`, in one read and without the definitions. None is a watch that has been forgotten."""
        now = self.clock()
        states: list[State | None] = []
        for ref, item in zip(refs, self.store.get_many([layout.state(ref) for ref in refs]), strict=True):
            state = _STATE.decode(item.body) if item and layout.is_kept(item, now) else None
            states.append(self.load(ref).state if state and lifecycle.has_run_out(state, now) else state)
        return states

    def roster(
        self, org: str, kind: Kind, live: bool, after: str = "", size: int = 500
    ) -> Iterator[tuple[str, Listing]]:
        """An organisation's watches, newest first and `size` to a read, each with its place in that order."""
        while True:
            items = self.store.query(layout.roster(org, kind, live), after=after, limit=size)
            yield from ((item.address.name, layout.unpack(item, Listing)) for item in items)
            if len(items) < size:
                return
            after = items[-1].address.name

    def baseline(self, ref: str, state: State, index: int) -> bytes:
        """Never an earlier body than the state's. A later one is harmless: the check that gets it has already lost."""
        generation = state.generations[index] if index < len(state.generations) else 0
        if not generation:
            return b""
        item = self.store.get(layout.baseline(ref, index))
        if item is None or int(item.stamp) < generation:
            raise Unsettled
        return item.body

    def retire(self, ref: str, state: State | None) -> None:
        """Have all that an ended watch stored deleted in time. An item not yet readable would be passed over."""
        if state and self.clock() - state.status_since < SETTLING_SECONDS:
            self._require_readable(ref, state)
        ended_at = state.ended_at if state and state.ended_at else self.clock()
        self.store.retire(layout.of_watch(ref).partition, int(ended_at + ENDED_KEPT) + 1)

    def report_stray_timer(self, ref: str) -> None:
        """Have dispatch look at the watch's timer again."""
        self.store.write(_pending(ref, Notice(0, 0, status_changed=True), self.clock()), sync=False)

    def change(self, ref: str, move: Move, *along: Change, read: Watch | None = None) -> Watch:
        """Take a step, from a fresh read for as long as other writers get there first. `read` saves the first one."""
        for _ in range(ATTEMPTS):
            watch, read = read or self._stored(ref), None
            now = self.clock()
            try:
                if lifecycle.has_run_out(watch.state, now):
                    watch = self._commit(watch, lifecycle.expire(watch.definition, watch.state, now), now)
                step = move(watch, now)
                return self._commit(watch, step, now, *along) if step and step.state != watch.state else watch
            except Conflict:
                continue
        raise Refusal("unavailable", "The watch is being changed by many requests at once. Try again.")

    def create(self, definition: Definition, step: Step, quota: int, *along: Change) -> None:
        """Store a new watch with its first check. Raises Conflict, as when the quota is spent."""
        changes: list[Change] = [Put(layout.pack(layout.definition(definition.ref), definition), ABSENT), *along]
        if not step.state.ended:
            listing = Listing.of(definition)
            changes += [Put(layout.pack(layout.listing(definition, live), listing)) for live in (True, False)]
            changes.append(Add(layout.live_counter(definition.owner, definition.kind), 1, quota))
        self._write(definition, None, ABSENT, step, self.clock(), changes)

    def expire_due(self, most: int) -> None:
        """Expire the watches whose time has run out, up to `most` in each lane."""
        now = self.clock()
        for lane in layout.LIVE_LANES:
            self.states([layout.ref_at(address) for address in self.store.due(lane, now, most)])

    def _require_readable(self, ref: str, state: State) -> None:
        latest = [layout.definition(ref)]
        if state.last_seq and self.clock() - state.batch_at < SETTLING_SECONDS:
            seqs = range(state.batch_seq, state.last_seq + 1)[-WRITE_CHANGES:]
            latest += [layout.event(ref, seq) for seq in seqs]
        if None in self.store.get_many(latest):
            raise Unsettled
        for index in range(len(state.generations)):
            self.baseline(ref, state, index)

    def _stored(self, ref: str) -> Watch:
        item = self.store.get(layout.state(ref))
        if item is None or not layout.is_kept(item, self.clock()):
            raise Unknown
        return Watch(self.definition(ref), _STATE.decode(item.body), item.stamp)

    def _commit(self, watch: Watch, step: Step, now: float, *along: Change) -> Watch:
        return self._write(watch.definition, watch.state, watch.stamp, step, now, list(along))

    def _write(
        self, definition: Definition, before: State | None, stamp: str, step: Step, now: float, changes: list[Change]
    ) -> Watch:
        ref, state = definition.ref, step.state
        after = state.last_seq
        if step.happenings:
            batch_seq = after + 1 if now - state.batch_at > SETTLING_SECONDS else state.batch_seq
            state = replace(state, last_seq=after + len(step.happenings), batch_seq=batch_seq, batch_at=round(now, 3))
            for seq, happening in enumerate(step.happenings, after + 1):
                event = _event(definition, seq, happening, now)
                changes.append(Put(layout.pack(layout.event(ref, seq), event, now + EVENT_KEPT)))

        if state.ended_at is not None and (before is None or not before.ended):
            changes += _ending(definition, state.ended_at, was_live=before is not None)
        elif step.bodies:
            written = [index in step.bodies for index in range(max(step.bodies) + 1)]
            state = replace(state, generations=tuple(map(sum, zip_longest(state.generations, written, fillvalue=0))))
            for index, body in step.bodies.items():
                changes.append(Put(Item(layout.baseline(ref, index), body, str(state.generations[index]))))

        status_changed = before is None or before.status != state.status
        if status_changed:
            state = replace(state, status_since=round(max(now, state.status_since + 0.001), 3))
        if step.happenings or status_changed or (before and before.secret_hash != state.secret_hash):
            changes.append(_pending(ref, Notice(after, state.last_seq, status_changed, state.status_since), now))

        state, body = fitted(state)
        if state.ended_at is None:
            item = layout.pack(layout.state(ref), body, due=Due(layout.live_lane(ref), state.expires_at))
        else:
            item = layout.pack(layout.state(ref), body, state.ended_at + ENDED_KEPT)
        # Only a write that touches nothing but the counters may be lost to a power cut: the check would be made again.
        self.store.write(Put(item, stamp), *changes, sync=bool(changes))
        return Watch(definition, state, item.stamp)


def _pending(ref: str, notice: Notice, now: float) -> Put:
    return Put(layout.pack(layout.new_notice(ref), notice, due=Due(PENDING, now)))


def _ending(definition: Definition, ended_at: float, was_live: bool) -> list[Change]:
    kept = Put(layout.pack(layout.listing(definition, live=False), Listing.of(definition), ended_at + ENDED_KEPT))
    if not was_live:
        return [kept]
    counter = layout.live_counter(definition.owner, definition.kind)
    return [kept, Delete(layout.listing(definition, live=True)), Add(counter, -1)]


def _event(definition: Definition, seq: int, happening: Happening, now: float) -> Event:
    return {
        "id": f"{definition.ref}:{seq}",
        "seq": seq,
        "kind": happening.kind,
        "time": iso(now),
        "jobId": definition.ref,
        "name": definition.name,
        "note": definition.note,
        "run": {"triggerKind": "INTEGRATION", "parentRunId": definition.parent_run_id},
        "untrusted": True,
        "data": happening.data,
    }
