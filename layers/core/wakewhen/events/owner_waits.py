"""Waits that are opened by an owner's key: on watches by ref or name, and on the inbox."""

from collections.abc import AsyncGenerator, Callable, Mapping
from contextlib import aclosing
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, TypeAlias

from wakewhen.accounts.audit import Audit
from wakewhen.accounts.policy import ACTION, OWNER_TOOL, tool_denial
from wakewhen.accounts.records import Caller
from wakewhen.events.inbox import InboxEntry, Inboxes, InboxPage
from wakewhen.events.wait import Waiting
from wakewhen.model.enums import Kind
from wakewhen.model.replies import InboxReply, Waited, WaitedMany
from wakewhen.model.secrets import ref_in
from wakewhen.storage import layout
from wakewhen.watches.access import WatchFinder

Authenticate: TypeAlias = Callable[[], Caller]
"""Called again before events are handed over, so that a key that was deleted during a wait gets none."""


class InboxFilter(NamedTuple):
    """Each field that is set narrows the events."""

    run: str | None = None
    ref: str | None = None
    kind: str | None = None

    def keeps(self, watch_kinds: list[Kind], entry: InboxEntry) -> bool:
        given = zip(self, (entry.run, entry.ref, entry.event_kind), strict=True)
        return entry.watch_kind in watch_kinds and all(wanted in (None, found) for wanted, found in given)


def readable_kinds(caller: Caller) -> list[Kind]:
    """The kinds of watch whose events this key may read from the inbox."""
    tools = (OWNER_TOOL, "watch_inbox")
    return [kind for kind in ACTION if not all(tool_denial(caller, tool, kind) for tool in tools)]


@dataclass(frozen=True)
class OwnerWaits:
    waiting: Waiting
    inboxes: Inboxes
    finder: WatchFinder
    audit: Audit

    async def wait(self, authenticate: Authenticate, name: str, after: int, seconds: float) -> Waited:
        """`name` is a ref, a name or a secret."""
        refs = self._refs(authenticate, {name: after})
        waited = await self.waiting.wait(name, after, seconds, refs)
        self._refs(authenticate, dict.fromkeys(refs.values(), 0))
        return waited

    async def wait_many(self, authenticate: Authenticate, cursors: Mapping[str, int], seconds: float) -> WaitedMany:
        refs = self._refs(authenticate, cursors)
        waited = await self.waiting.wait_many(cursors, seconds, refs)
        self._refs(authenticate, dict.fromkeys(refs.values(), 0))
        return waited

    async def inbox(
        self, authenticate: Authenticate, after: int | None, seconds: float, only: InboxFilter
    ) -> InboxReply:
        """Without a cursor, return the latest events at once."""
        if after is None:
            caller = authenticate()
            page = self.inboxes.latest(caller.owner, partial(only.keeps, self._kinds(caller)))
        else:
            async with aclosing(self.follow_inbox(authenticate, after, seconds, only)) as pages:
                async for page in pages:
                    if page.events or page.missed:
                        break
        reply: InboxReply = {"events": [event for _, event in page.events], "cursor": page.cursor}
        if page.missed:
            reply["missed"] = page.missed
        return reply

    async def follow_inbox(
        self, authenticate: Authenticate, after: int, seconds: float, only: InboxFilter
    ) -> AsyncGenerator[InboxPage, None]:
        """Yield every read, empty ones too, each going on from the last, until the time is up."""
        caller = authenticate()
        channel = layout.inbox_channel(caller.owner.org, caller.owner.user)
        kinds = self._kinds(caller)
        async with aclosing(self.waiting.wakings([channel], seconds)) as wakings:
            async for waking in wakings:
                more = True
                while more:
                    read = partial(self.inboxes.read, caller.owner, after, partial(only.keeps, kinds))
                    page = waking.once((after, only, *kinds), read)
                    if page.events and waking.slept:
                        current = waking.once(caller.key.secret_hash, authenticate)
                        if current != caller:
                            caller, kinds = current, self._kinds(current)
                            continue
                    after, more = page.cursor, page.more
                    yield page

    def _kinds(self, caller: Caller) -> list[Kind]:
        kinds = readable_kinds(caller)
        if not kinds:
            self.audit.require_tool(caller, "watch_inbox")
        return kinds

    def _refs(self, authenticate: Authenticate, cursors: Mapping[str, int]) -> dict[str, str]:
        """The ref for each name that is not a secret. The caller must own all of those."""
        names = [name for name in cursors if not ref_in(name)]
        if not names:
            return {}
        caller = authenticate()
        return {name: self.finder.owned(caller, name).definition.ref for name in names}
