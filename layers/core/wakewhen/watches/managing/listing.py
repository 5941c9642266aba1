"""Listing watches, and who may see which."""

import heapq
import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from wakewhen.accounts.audit import Audit
from wakewhen.accounts.policy import LIST, tool_denial
from wakewhen.accounts.quotas import quotas_of
from wakewhen.accounts.records import Caller
from wakewhen.model.enums import Kind
from wakewhen.model.errors import Failure
from wakewhen.model.limits import UNKNOWNS_BEFORE_NOTICE
from wakewhen.model.replies import WatchList, WatchSummary
from wakewhen.model.settings import Settings
from wakewhen.model.times import Clock, iso, iso_or_none
from wakewhen.rules.masking import origin
from wakewhen.schedules.progress import next_check_at
from wakewhen.sources.pacing import Pacer
from wakewhen.watches.access import may_see, owns
from wakewhen.watches.checking.reports import error_reply
from wakewhen.watches.commit import Listing
from wakewhen.watches.managing.requests import ListRequest
from wakewhen.watches.repository import Watches
from wakewhen.watches.state import State, pending_final_check

SEARCH_READ = 500
"""A search may pass over most of an index, so it reads at least this many at a time."""


def _shown_url(caller: Caller, listing: Listing) -> str | None:
    return listing.page_url if listing.page_url is None or owns(caller, listing.owner) else origin(listing.page_url)


def _shown_name(caller: Caller, listing: Listing) -> str:
    return listing.name if owns(caller, listing.owner) else listing.public_name


def _mentions(caller: Caller, listing: Listing, words: list[str]) -> bool:
    """Search only what the caller may be shown, or a search could be used to guess someone else's address."""
    note = listing.note if owns(caller, listing.owner) else None
    parts = (_shown_name(caller, listing), listing.ref, listing.owner.user, _shown_url(caller, listing), note)
    text = " ".join(filter(None, parts)).casefold()
    return all(word in text for word in words)


def current_error(state: State) -> Failure | None:
    """The last check's failure. A watch whose conditions no longer find their values is failing too."""
    if state.health.last_error:
        return state.health.last_error
    if state.readings.stand_ins >= UNKNOWNS_BEFORE_NOTICE:
        return Failure("blocked", "The site answers with another page, such as a sign-in form. Check it now to see.")
    if any(mark.unknowns >= UNKNOWNS_BEFORE_NOTICE for mark in state.readings.marks):
        return Failure("no_match", "A condition no longer finds its value. Preview the page, and edit the watch.")
    return None


@dataclass(frozen=True)
class Listings:
    watches: Watches
    clock: Clock
    audit: Audit
    pacer: Pacer
    settings: Settings
    overdue_after: float
    """How many seconds late a check must be to count as overdue. It depends on the platform's timer."""

    def summary(self, caller: Caller, listing: Listing, state: State) -> WatchSummary:
        source = listing.source or listing.kind
        own, late = owns(caller, listing.owner), self._late_seconds(listing, state)
        error, webhook_error = error_reply(current_error(state)), state.health.webhook_error
        upcoming = min(
            next_check_at(listing.timetable, state.progress), pending_final_check(listing.timetable, state) or math.inf
        )
        return {
            "jobId": listing.ref,
            "ref": listing.ref,
            "kind": listing.kind,
            "source": source,
            "name": _shown_name(caller, listing),
            "user": listing.owner.user,
            "status": state.status,
            # What a script gave `stop` can be outside content, so it is only given with the events.
            "reason": "stopped" if source == "script" and state.status == "done" else state.life.reason,
            "pageUrl": _shown_url(caller, listing),
            "intervalSeconds": listing.timetable.interval * self._stride(caller, listing, state),
            "checks": state.activity.checks,
            "triggers": state.activity.triggers,
            "passedOver": state.readings.passed_over,
            "lastSeq": state.log.last_seq,
            "consecutiveFailures": state.health.failures,
            "lastError": error if own or error is None else {"code": error["code"]},
            "webhookError": webhook_error and (webhook_error if own else "A delivery failed."),
            "warnings": list(state.health.warnings),
            "toolsUsed": list(self.watches.script_record(listing.ref, state).tools_used)
            if listing.kind == "script"
            else [],
            "createdAt": iso(listing.created_at),
            "lastCheckedAt": iso_or_none(state.activity.last_checked_at),
            "nextCheckAt": iso(upcoming) if state.status == "active" and upcoming < state.life.expires_at else None,
            "lastTriggeredAt": iso_or_none(state.activity.last_triggered_at),
            "overdue": late > self.overdue_after,
            "lateSeconds": late,
            "expiresAt": iso(state.life.expires_at),
        }

    def page(self, caller: Caller, request: ListRequest) -> WatchList:
        """Newest first."""
        asked = [request.kind] if request.kind else list(LIST)
        kinds = [kind for kind in asked if not tool_denial(caller, LIST[kind])]
        if not kinds:
            self.audit.require_tool(caller, LIST[asked[0]])
        found = list(islice(self._matches(caller, request, kinds), request.limit + 1))
        return {
            "watches": [self.summary(caller, listing, state) for _, listing, state in found[: request.limit]],
            "nextCursor": found[request.limit - 1][0] if len(found) > request.limit else None,
        }

    def _matches(self, caller: Caller, request: ListRequest, kinds: list[Kind]) -> Iterator[tuple[str, Listing, State]]:
        live, size = request.status in ("live", "active", "paused", "failing"), request.limit + 1
        words = request.q.casefold().split()
        read = max(size, SEARCH_READ) if words or request.status in ("failing", "fired") else size
        indexes = [
            self.watches.index(caller.owner.org, kind, live, request.cursor, read, [*words, request.user or ""])
            for kind in kinds
        ]
        rows = (
            (place, listing)
            for place, listing in heapq.merge(*indexes, key=lambda row: row[0])
            if may_see(caller, listing.owner, listing.kind)
            and request.user in (None, listing.owner.user)
            and (not words or _mentions(caller, listing, words))
        )
        while some := list(islice(rows, size)):
            states = self.watches.states([listing.ref for _, listing in some])
            for (place, listing), state in zip(some, states, strict=True):
                if state and self._has_status(request.status, listing, state):
                    yield place, listing, state

    def _has_status(self, status: str, listing: Listing, state: State) -> bool:
        if status == "failing":
            late = self._late_seconds(listing, state) > self.overdue_after
            return not state.ended and bool(current_error(state) or state.health.webhook_error or late)
        if status == "fired":
            return state.activity.triggers > 0
        return status in ("all", state.status, "ended" if state.ended else "live")

    def _late_seconds(self, listing: Listing, state: State) -> int:
        """How late the next check already is, or else how late the last one was."""
        if state.status != "active":
            return 0
        return int(max(self.clock() - next_check_at(listing.timetable, state.progress), state.activity.late_seconds))

    def _stride(self, caller: Caller, listing: Listing, state: State) -> int:
        if not state.active_demand:
            return 1
        return self.pacer.stride(
            listing.owner, quotas_of(caller.organisation, self.settings), state.demand, state.demand
        )
