"""Listing watches, and who may see which."""

import heapq
from collections.abc import Iterator
from itertools import islice

from wakewhen.accounts.audit import Audit
from wakewhen.accounts.policy import LIST, tool_denial
from wakewhen.accounts.records import Caller, Owner
from wakewhen.model.enums import Kind
from wakewhen.model.replies import WatchList, WatchSummary
from wakewhen.model.times import Clock, iso, iso_or_none
from wakewhen.rules.masking import origin
from wakewhen.schedules.progress import is_overdue, next_check_at
from wakewhen.watches.commit import Listing
from wakewhen.watches.reports import error_reply
from wakewhen.watches.repository import Watches
from wakewhen.watches.requests import ListRequest
from wakewhen.watches.state import State

SEARCH_READ = 500
"""A search may pass over most of an index, so it reads at least this many at a time."""


def owns(caller: Caller, owner: Owner) -> bool:
    return (caller.owner.org, caller.owner.user) == (owner.org, owner.user)


def may_see(caller: Caller, owner: Owner, kind: Kind) -> bool:
    return owner.org == caller.owner.org and (kind == "page" or caller.is_admin or owns(caller, owner))


def _shown_url(caller: Caller, listing: Listing) -> str | None:
    return listing.page_url if listing.page_url is None or owns(caller, listing.owner) else origin(listing.page_url)


def _mentions(caller: Caller, listing: Listing, words: list[str]) -> bool:
    """Only what the caller is shown is searched, or a search would spell out someone else's address."""
    text = f"{listing.name} {listing.ref} {listing.owner.user} {_shown_url(caller, listing) or ''}".casefold()
    return all(word in text for word in words)


def _is_overdue(listing: Listing, state: State, now: float) -> bool:
    return state.status == "active" and is_overdue(listing.timetable, state.progress, now)


def _has_status(status: str, listing: Listing, state: State, now: float) -> bool:
    if status == "failing":
        return not state.ended and bool(
            state.health.last_error or state.health.webhook_error or _is_overdue(listing, state, now)
        )
    return status in ("all", state.status, "ended" if state.ended else "live")


def summary(caller: Caller, listing: Listing, state: State, watches: Watches, now: float) -> WatchSummary:
    own = owns(caller, listing.owner)
    error = error_reply(state.health.last_error)
    upcoming = next_check_at(listing.timetable, state.progress)
    return {
        "jobId": listing.ref,
        "ref": listing.ref,
        "kind": listing.kind,
        "name": listing.name,
        "user": listing.owner.user,
        "status": state.status,
        # What a script gave `stop` can be outside content, which only the secret opens.
        "reason": "stopped" if listing.kind == "script" and state.status == "done" else state.life.reason,
        "pageUrl": _shown_url(caller, listing),
        "intervalSeconds": listing.timetable.interval,
        "checks": state.activity.checks,
        "triggers": state.activity.triggers,
        "lastSeq": state.log.last_seq,
        "consecutiveFailures": state.health.failures,
        "lastError": error if own or error is None else {"code": error["code"]},
        "webhookError": state.health.webhook_error and (state.health.webhook_error if own else "A delivery failed."),
        "warnings": list(state.health.warnings),
        "toolsUsed": list(watches.script_record(listing.ref, state).tools_used),
        "createdAt": iso(listing.created_at),
        "lastCheckedAt": iso_or_none(state.activity.last_checked_at),
        "nextCheckAt": iso(upcoming) if state.status == "active" and upcoming < state.life.expires_at else None,
        "overdue": _is_overdue(listing, state, now),
        "expiresAt": iso(state.life.expires_at),
    }


class Listings:
    def __init__(self, watches: Watches, clock: Clock, audit: Audit) -> None:
        self._clock = clock
        self._watches = watches
        self._audit = audit

    def page(self, caller: Caller, request: ListRequest) -> WatchList:
        """Newest first."""
        asked = [request.kind] if request.kind else list(LIST)
        kinds = [kind for kind in asked if not tool_denial(caller, LIST[kind])]
        if not kinds:
            self._audit.require_tool(caller, LIST[asked[0]])
        now = self._clock()
        found = list(islice(self._matches(caller, request, kinds, now), request.limit + 1))
        return {
            "watches": [
                summary(caller, listing, state, self._watches, now) for _, listing, state in found[: request.limit]
            ],
            "nextCursor": found[request.limit - 1][0] if len(found) > request.limit else None,
        }

    def _matches(
        self, caller: Caller, request: ListRequest, kinds: list[Kind], now: float
    ) -> Iterator[tuple[str, Listing, State]]:
        live, size = request.status in ("live", "active", "paused", "failing"), request.limit + 1
        words = request.q.casefold().split()
        read = max(size, SEARCH_READ) if words or request.status == "failing" else size
        indexes = [self._watches.index(caller.owner.org, kind, live, request.cursor, read) for kind in kinds]
        rows = (
            (place, listing)
            for place, listing in heapq.merge(*indexes, key=lambda row: row[0])
            if may_see(caller, listing.owner, listing.kind)
            and request.user in (None, listing.owner.user)
            and (not words or _mentions(caller, listing, words))
        )
        while some := list(islice(rows, size)):
            states = self._watches.states([listing.ref for _, listing in some])
            for (place, listing), state in zip(some, states, strict=True):
                if state and _has_status(request.status, listing, state, now):
                    yield place, listing, state
