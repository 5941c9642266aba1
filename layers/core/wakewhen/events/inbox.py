"""A person's inbox: one numbered log that points at the events of all their watches.

The dispatcher files events after their commit, so that checks never contend for an inbox. One write moves both the
inbox's position and the watch's count of filed events, so each event is filed once, in its watch's order.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from msgspec import Struct

from wakewhen.accounts.records import Owner
from wakewhen.events.log import event_of, read_log
from wakewhen.model.enums import Kind
from wakewhen.model.limits import DAY, EVENT_KEPT, EVENTS_PER_REPLY, INBOX_LATEST
from wakewhen.model.replies import Event
from wakewhen.model.times import Clock, iso
from wakewhen.storage import layout
from wakewhen.storage.items import ABSENT, Conflict, Item, NotYetReadable, Put
from wakewhen.storage.store import Store
from wakewhen.watches.definition import Definition
from wakewhen.watches.repository import ATTEMPTS
from wakewhen.watches.state import LogPosition

FILED_PER_WRITE = 90
ENTRIES_PER_READ = 500
SEARCHED_FOR_LATEST = 5000


class InboxEntry(Struct, frozen=True):
    time: str
    ref: str
    seq: int
    watch_kind: Kind
    event_kind: str
    run: str | None


class InboxPage(NamedTuple):
    events: list[tuple[int, Event]]
    """Each with its number in the inbox, which is the cursor just after it."""
    cursor: int
    missed: int = 0
    more: bool = False
    """Whether entries follow the cursor."""


@dataclass(frozen=True)
class Inboxes:
    store: Store
    clock: Clock

    def file(self, watch: Definition, log: LogPosition) -> int:
        """File a watch's events that are not filed yet. Return the number of the last one that is."""
        conflicts = 0
        while conflicts < ATTEMPTS:
            marker, head = self.store.get_many(
                [layout.filed_count(watch.ref), layout.inbox_position(watch.owner.org, watch.owner.user)]
            )
            filed = layout.unpack(marker, int) if marker else 0
            page = read_log(self.store, layout.of_watch(watch.ref).partition, log, filed, FILED_PER_WRITE, self.clock())
            try:
                if page.items:
                    self._append(watch, page.items, marker, head)
            except Conflict:
                conflicts += 1
                continue
            if not page.items or page.cursor >= log.last_seq:
                return page.cursor
        raise NotYetReadable

    def position(self, owner: Owner) -> LogPosition:
        head = self.store.get(layout.inbox_position(owner.org, owner.user))
        return layout.unpack(head, LogPosition) if head else LogPosition()

    def read(self, owner: Owner, after: int, wanted: Callable[[InboxEntry], bool]) -> InboxPage:
        position = self.position(owner)
        # A cursor past the end, such as another inbox's, would otherwise skip every event up to its number.
        after = min(after, position.last_seq)
        entries, cursor, missed = self._entries(owner, position, after, wanted)
        if len(entries) > EVENTS_PER_REPLY:
            entries = entries[:EVENTS_PER_REPLY]
            cursor = entries[-1][0]
        events = self._events(entries)
        return InboxPage(events, cursor, missed + len(entries) - len(events), after < cursor < position.last_seq)

    def latest(self, owner: Owner, wanted: Callable[[InboxEntry], bool]) -> InboxPage:
        """The last few events, oldest first, with the cursor that follows them."""
        position = self.position(owner)
        for span in (INBOX_LATEST, ENTRIES_PER_READ, SEARCHED_FOR_LATEST):
            start = max(position.last_seq - span, 0)
            entries, cursor, _ = self._entries(owner, position, start, wanted, span)
            events = self._events(entries[-INBOX_LATEST:])
            if len(entries) >= INBOX_LATEST or not start:
                break
        return InboxPage(events, cursor)

    def _append(self, watch: Definition, events: list[Item], marker: Item | None, head: Item | None) -> None:
        owner, now = watch.owner, self.clock()
        position = layout.unpack(head, LogPosition) if head else LogPosition()
        address = layout.inbox_position(owner.org, owner.user)
        # The count outlives the events that it counts, or they would be filed again.
        count = layout.pack(layout.filed_count(watch.ref), layout.seq_at(events[-1].address), now + EVENT_KEPT + DAY)
        changes = [
            Put(layout.pack(address, position.after(len(events), now)), head.stamp if head else ABSENT),
            Put(count, marker.stamp if marker else ABSENT),
        ]
        for number, item in enumerate(events, position.last_seq + 1):
            event = event_of(item)
            entry = InboxEntry(
                iso(now), watch.ref, event["seq"], watch.kind, event["kind"], event["run"]["parentRunId"]
            )
            changes.append(Put(layout.pack(layout.log_entry(address.partition, number), entry, now + EVENT_KEPT)))
        self.store.write(*changes)

    def _entries(
        self,
        owner: Owner,
        position: LogPosition,
        after: int,
        wanted: Callable[[InboxEntry], bool],
        most: int = ENTRIES_PER_READ,
    ) -> tuple[list[tuple[int, InboxEntry]], int, int]:
        partition = layout.inbox_position(owner.org, owner.user).partition
        page = read_log(self.store, partition, position, after, most, self.clock())
        entries = [(layout.seq_at(item.address), layout.unpack(item, InboxEntry)) for item in page.items]
        return [(number, entry) for number, entry in entries if wanted(entry)], page.cursor, page.missed

    def _events(self, entries: list[tuple[int, InboxEntry]]) -> list[tuple[int, Event]]:
        """Events go with their watch, 7 days after its end, and are then left out."""
        now = self.clock()
        items = self.store.get_many([layout.event(entry.ref, entry.seq) for _, entry in entries])
        return [
            (number, event_of(item))
            for (number, _), item in zip(entries, items, strict=True)
            if item and layout.is_kept(item, now)
        ]
