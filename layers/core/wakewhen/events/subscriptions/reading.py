"""Reads an inbox for a subscriber: where to start, one poll, and a stream."""

import math
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from wakewhen.accounts.audit import Audit
from wakewhen.accounts.records import Caller
from wakewhen.events.inbox import InboxEntry, Inboxes, InboxPage
from wakewhen.events.log import read_log
from wakewhen.events.owner_waits import Authenticate, InboxFilter, readable_kinds
from wakewhen.events.wait import Waiting
from wakewhen.model.limits import EVENTS_PER_REPLY
from wakewhen.model.times import Clock, from_iso
from wakewhen.storage import layout
from wakewhen.storage.store import Store
from wakewhen.watches.access import WatchFinder, owns

ACTION = "events.read"


class Interest(NamedTuple):
    """Which events a subscriber asks for."""

    only: InboxFilter
    cursor: int | None
    """None means from now on."""
    max_age: float = math.inf


class Start(NamedTuple):
    cursor: int
    truncated: bool
    """Whether events after the subscriber's own cursor were skipped."""


def first_events(page: InboxPage, most: int) -> InboxPage:
    """Cut a page down to at most this many events."""
    if len(page.events) <= most:
        return page
    return page._replace(events=page.events[:most], cursor=page.events[most - 1][0], more=True)


@dataclass(frozen=True)
class SubscriptionReader:
    store: Store
    clock: Clock
    waiting: Waiting
    finder: WatchFinder
    audit: Audit

    def start(self, caller: Caller, interest: Interest) -> Start:
        """Check the caller's right to the events, and find the first that is still kept and young enough."""
        wanted, owner, now = self._permitted(caller, interest.only), caller.owner, self.clock()
        position = Inboxes(self.store, self.clock).position(owner)
        if interest.cursor is None or interest.cursor > position.last_seq:
            return Start(position.last_seq, interest.cursor is not None)
        partition = layout.inbox_position(owner.org, owner.user).partition
        after, truncated = interest.cursor, False
        while (page := read_log(self.store, partition, position, after, EVENTS_PER_REPLY, now)).cursor > after:
            truncated |= page.missed > 0
            for item in page.items:
                entry = layout.unpack(item, InboxEntry)
                # An entry's time is rounded down to the second.
                if now - from_iso(entry.time) < interest.max_age + 1:
                    return Start(layout.seq_at(item.address) - 1, truncated)
                truncated |= wanted(entry)
            after = page.cursor
        return Start(after, truncated)

    def poll(self, caller: Caller, interest: Interest, most: int) -> InboxPage:
        start = self.start(caller, interest)
        if interest.cursor is None:
            return InboxPage([], start.cursor)
        page = first_events(self._read(caller, interest.only, start.cursor), most)
        return page._replace(missed=page.missed + start.truncated)

    async def stream(
        self, authenticate: Authenticate, interest: Interest, seconds: float, heartbeat: float
    ) -> AsyncGenerator[InboxPage, None]:
        """Yield the starting position, then each page with news, and an empty one after `heartbeat` silent seconds.

        The caller's rights are checked again before each page.
        """
        caller = authenticate()
        after, truncated = self.start(caller, interest)
        channel, heartbeat_at = layout.inbox_channel(caller.owner.org, caller.owner.user), None
        async with aclosing(self.waiting.wakings([channel], seconds)) as wakings:
            async for waking in wakings:
                # Registering can be refused, and a refusal must come before the stream opens.
                if not waking.registered:
                    continue
                if heartbeat_at is None:
                    yield InboxPage([], after, int(truncated))
                    heartbeat_at = self.clock() + heartbeat
                caller = authenticate()
                self._permitted(caller, interest.only)
                page = self._read(caller, interest.only, after)
                if page.events or page.missed or self.clock() >= heartbeat_at:
                    yield page
                    heartbeat_at = self.clock() + heartbeat
                after, waking.wake_at = page.cursor, 0 if page.more else heartbeat_at

    def _read(self, caller: Caller, only: InboxFilter, after: int) -> InboxPage:
        return Inboxes(self.store, self.clock).read(caller.owner, after, partial(only.keeps, readable_kinds(caller)))

    def _permitted(self, caller: Caller, only: InboxFilter) -> Callable[[InboxEntry], bool]:
        """Return the test for the entries that the caller wants and may read. Refuse if there can be none."""
        kinds, watch_kind = readable_kinds(caller), None
        if only.ref:
            definition = self.finder.visible(caller, only.ref).definition
            if not owns(caller, definition.owner):
                raise self.audit.deny(caller.owner, ACTION, "Only a watch's owner can read its events.", only.ref)
            watch_kind = definition.kind
        if not kinds or watch_kind not in (None, *kinds):
            self.audit.require_tool(caller, "watch_inbox", watch_kind)
        return partial(only.keeps, kinds)
