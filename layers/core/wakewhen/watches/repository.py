"""Loads watches and commits their updates. Nothing else writes a watch.

On DynamoDB the items of one commit can become readable one by one. So whatever is read beside a state is compared with
that state, and NotYetReadable is raised if it is older.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import TypeAlias

import msgspec

from wakewhen.model.enums import Kind
from wakewhen.model.errors import Refusal
from wakewhen.model.limits import ENDED_KEPT, SETTLING_SECONDS
from wakewhen.model.replies import HistoryRow
from wakewhen.model.times import Clock
from wakewhen.sources.memory import ScriptRecord
from wakewhen.storage import layout
from wakewhen.storage.items import WRITE_CHANGES, Add, Address, Change, Conflict, Item, NotYetReadable
from wakewhen.storage.store import Store
from wakewhen.watches import migration, transitions
from wakewhen.watches.commit import Listing, OutboxEntry, changes_for, outbox_put
from wakewhen.watches.definition import Definition
from wakewhen.watches.history import read_history
from wakewhen.watches.state import State
from wakewhen.watches.update import Update, Watch

ATTEMPTS = 20
"""How often a write is tried. Each lost attempt means that another writer succeeded, so few are ever needed."""

Updater: TypeAlias = Callable[[Watch, float], Update | None]
"""Takes a watch and the time. Returns its update, or None to leave it as it is. It may be called more than once."""

_STATE = msgspec.json.Decoder(State)


class WatchNotFound(Refusal):
    def __init__(self) -> None:
        super().__init__("not_found", "There is no such watch, or it is someone else's. Check the name, or list yours.")


class Watches:
    def __init__(self, store: Store, clock: Clock) -> None:
        self._store = store
        self._clock = clock
        self._definition = lru_cache(maxsize=20_000)(self._read_definition)

    def exists(self, ref: str) -> bool:
        return self.holds(layout.definition(ref))

    def holds(self, address: Address) -> bool:
        return self._store.get(address) is not None

    def latest_definition(self, ref: str) -> Definition:
        item = self._store.get(layout.definition(ref))
        if item is None:
            raise WatchNotFound
        return migration.definition_of(item)

    def load(self, ref: str) -> Watch:
        """Read a watch, and expire it first if its time has run out. Raises WatchNotFound."""
        watch = self._read(ref)
        return self.change(ref, lambda *_: None) if transitions.has_run_out(watch.state, self._clock()) else watch

    def states(self, refs: Sequence[str]) -> list[State | None]:
        """Like `load`, but in one read and without the definitions. A watch that does not exist gives None."""
        now = self._clock()
        states: list[State | None] = []
        for ref, item in zip(refs, self._store.get_many([layout.state(ref) for ref in refs]), strict=True):
            item = self._usable(item, now)
            state = _STATE.decode(item.body) if item else None
            states.append(self.load(ref).state if state and transitions.has_run_out(state, now) else state)
        return states

    def index(
        self, org: str, kind: Kind, live: bool, after: str = "", size: int = 500, words: Sequence[str] = ()
    ) -> Iterator[tuple[str, Listing]]:
        """Yield an organisation's watches, newest first, each with its cursor. They are read `size` at a time.

        With `words`, those whose name, ref, user, address and note lack one of them may be left out.
        """
        partition, words = layout.watch_index(org, kind, live), [word.casefold() for word in words if word]
        while True:
            if words:
                items = self._store.search(partition, words, after, size)
            else:
                items = self._store.query(partition, after=after, limit=size)
            yield from ((item.address.name, layout.unpack(item, Listing)) for item in items)
            if len(items) < size:
                return
            after = items[-1].address.name

    def baseline(self, definition: Definition, state: State, position: int) -> bytes:
        """The baseline body of the condition at this position. It is empty if none is stored."""
        condition = definition.conditions.conditions[position]
        generation = state.readings.marks_for(definition.conditions)[position].generation
        return self._body(layout.baseline(definition.ref, condition.id), generation)

    def script_record(self, ref: str, state: State) -> ScriptRecord:
        body = self._body(layout.script_record(ref), state.script_generation)
        return msgspec.json.decode(body, type=ScriptRecord) if body else ScriptRecord()

    def history(self, ref: str) -> list[HistoryRow]:
        return read_history(self._store, ref)

    def create(self, definition: Definition, update: Update, quota: int, *along: Change) -> None:
        """Store a new watch with its first check. Raises Conflict, for example when the quota is used up."""
        _, changes = changes_for(definition, None, update, self._clock())
        if not update.state.ended:
            owner = definition.owner
            changes.append(Add(layout.live_counter(owner.org, owner.user, definition.kind), 1, quota))
        self._store.write(*changes, *along)

    def change(self, ref: str, updater: Updater, *along: Change, read: Watch | None = None) -> Watch:
        """Commit an update, and return the watch as it then is. Pass `read` to save the first read."""
        return self.try_change(ref, updater, *along, read=read)[0]

    def try_change(
        self, ref: str, updater: Updater, *along: Change, read: Watch | None = None
    ) -> tuple[Watch, Update | None]:
        """Like `change`, but also return the update. If another writer gets there first, read again and retry."""
        for _ in range(ATTEMPTS):
            watch, read = read or self._read(ref), None
            now = self._clock()
            try:
                if transitions.has_run_out(watch.state, now):
                    watch = self._commit(watch, transitions.expire(watch.definition, watch.state, now), now)
                update = updater(watch, now)
                if update and update.state != watch.state:
                    watch = self._commit(watch, update, now, *along)
                return watch, update
            except Conflict:
                continue
        raise Refusal("unavailable", "The watch is being changed by many requests at once. Try again.")

    def expire_due(self, most: int) -> None:
        """Expire the watches whose time has run out, up to `most` in each lane."""
        now = self._clock()
        for lane in layout.LIVE_LANES:
            self.states([layout.ref_at(address) for address in self._store.due(lane, now, most)])

    def retire(self, ref: str, state: State | None) -> None:
        """Give a TTL to everything that an ended watch stored."""
        if state and self._clock() - state.life.since < SETTLING_SECONDS:
            # An item that is not yet readable would get no TTL.
            self._require_readable(ref, state)
        ended_at = (state and state.life.ended_at) or self._clock()
        self._store.retire(layout.of_watch(ref).partition, int(ended_at + ENDED_KEPT) + 1)

    def report_stray_timer(self, ref: str) -> None:
        """Have the dispatcher look at the watch's timer again."""
        self._store.write(outbox_put(ref, OutboxEntry(0, 0, status_changed=True), self._clock()), sync=False)

    def _read(self, ref: str) -> Watch:
        for _ in range(ATTEMPTS):
            item = self._usable(self._store.get(layout.state(ref)), self._clock())
            if item is None:
                raise WatchNotFound
            state = _STATE.decode(item.body)
            try:
                return Watch(self._definition(ref, state.revision), state, item.stamp)
            except NotYetReadable:
                # The watch was edited between the two reads.
                continue
        raise NotYetReadable

    def _usable(self, item: Item | None, now: float) -> Item | None:
        """A state item in today's format, or None if it is past its TTL."""
        if item is None or not layout.is_kept(item, now):
            return None
        return migration.upgrade(self._store, item, now) if migration.is_format_1(item) else item

    def _read_definition(self, ref: str, revision: int) -> Definition:
        definition = self.latest_definition(ref)
        if definition.revision != revision:
            raise NotYetReadable
        return definition

    def _body(self, address: Address, generation: int) -> bytes:
        """A later body than the state's is harmless: the check that reads it has already lost its commit."""
        if not generation:
            return b""
        item = self._store.get(address)
        if item is None or int(item.stamp) < generation:
            raise NotYetReadable
        return item.body

    def _require_readable(self, ref: str, state: State) -> None:
        latest = [layout.definition(ref)]
        if state.log.last_seq and self._clock() - state.log.last_at < SETTLING_SECONDS:
            seqs = range(state.log.recent_seq, state.log.last_seq + 1)[-WRITE_CHANGES:]
            latest += [layout.event(ref, seq) for seq in seqs]
        if state.history.rows and self._clock() - (state.activity.last_checked_at or 0) < SETTLING_SECONDS:
            latest.append(layout.history_row(ref, state.history.rows - 1))
        if None in self._store.get_many(latest):
            raise NotYetReadable
        definition = self._definition(ref, state.revision)
        for position in range(len(state.readings.marks)):
            self.baseline(definition, state, position)
        self.script_record(ref, state)

    def _commit(self, watch: Watch, update: Update, now: float, *along: Change) -> Watch:
        watch, changes = changes_for(watch.definition, watch, update, now)
        # A write of the state alone need not reach the disk: after a power cut, the check is made again.
        self._store.write(*changes, *along, sync=len(changes) + len(along) > 1)
        return watch
