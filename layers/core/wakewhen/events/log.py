"""Reads a numbered log without skipping an entry that is committed but not yet readable."""

from typing import NamedTuple

import msgspec
from msgspec import Struct

from wakewhen.conditions.wording.summary import summary
from wakewhen.model.limits import EVENT_KEPT, SETTLING_SECONDS
from wakewhen.model.replies import Event
from wakewhen.model.times import from_iso
from wakewhen.storage import layout
from wakewhen.storage.items import Item
from wakewhen.storage.store import Store
from wakewhen.watches.state import LogPosition


class _Timed(Struct):
    """What every entry has: the time at which it was written."""

    time: str


class LogPage(NamedTuple):
    items: list[Item]
    cursor: int
    missed: int
    """How many entries were skipped because they are no longer kept."""


def read_log(store: Store, partition: str, position: LogPosition, after: int, most: int, now: float) -> LogPage:
    """Read up to `most` entries after a cursor. Read `position` first: nothing past it is returned."""
    items: list[Item] = []
    cursor = after
    while most and cursor < position.last_seq and not items:
        items, reached = _read(store, partition, position, cursor, most, now)
        if reached == cursor:
            break
        cursor = reached
    return LogPage(items, cursor, cursor - after - len(items))


def _read(
    store: Store, partition: str, position: LogPosition, cursor: int, most: int, now: float
) -> tuple[list[Item], int]:
    """Stop at a gap among recent entries, which will be filled. Skip an older gap, whose entries have expired."""
    gone_up_to = position.last_seq if now - position.last_at >= EVENT_KEPT else position.recent_seq - 1
    after = layout.log_entry(partition, cursor).name
    found = store.query(partition, layout.EVENTS, after, min(most, position.last_seq - cursor))
    items = []
    for item in found:
        seq = layout.seq_at(item.address)
        after_gap = seq > max(cursor, gone_up_to) + 1
        if seq > position.last_seq or (
            after_gap and now - from_iso(layout.unpack(item, _Timed).time) < SETTLING_SECONDS
        ):
            break
        cursor = seq
        if layout.is_kept(item, now):
            items.append(item)
    return items, cursor if found else max(cursor, gone_up_to)


def event_of(item: Item) -> Event:
    event: Event = msgspec.json.decode(item.body)
    if "summary" not in event:
        # Format 1 stored none.
        event["summary"] = summary(event["name"], event["kind"], event["data"], ())
    return event
