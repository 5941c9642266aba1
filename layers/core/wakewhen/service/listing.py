"""Listing watches, and who may see which."""

import heapq
from collections.abc import Iterator
from itertools import islice

from wakewhen.model.access import Caller
from wakewhen.model.replies import WatchList, WatchSummary
from wakewhen.model.state import State
from wakewhen.model.times import iso, iso_or_none
from wakewhen.model.watch import Kind, Owner
from wakewhen.model.watch_requests import ListRequest
from wakewhen.rules.masking import origin
from wakewhen.rules.policy import LIST, tool_denial
from wakewhen.rules.timetable import is_overdue, next_check_at
from wakewhen.service.audit import Audit
from wakewhen.service.reports import error_reply
from wakewhen.service.watches import Listing, Watches

SEARCH_READ = 500
"""A search may pass over most of a roster, so it reads at least this many at a time."""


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


def _has_status(status: str, listing: Listing, state: State, now: float) -> bool:
    if status == "failing":
        return not state.ended and bool(
            state.last_error or state.webhook_error or is_overdue(listing.timetable, state, now)
        )
    return status in ("all", state.status, "ended" if state.ended else "live")


def summary(caller: Caller, listing: Listing, state: State, now: float) -> WatchSummary:
    own = owns(caller, listing.owner)
    error = error_reply(state.last_error)
    upcoming = next_check_at(listing.timetable, state)
    return {
        "jobId": listing.ref,
        "ref": listing.ref,
        "kind": listing.kind,
        "name": listing.name,
        "user": listing.owner.user,
        "status": state.status,
        # What a script gave `stop` can be outside content, which only the secret opens.
        "reason": "stopped" if listing.kind == "script" and state.status == "done" else state.reason,
        "pageUrl": _shown_url(caller, listing),
        "intervalSeconds": listing.timetable.interval,
        "checks": state.checks,
        "triggers": state.triggers,
        "lastSeq": state.last_seq,
        "consecutiveFailures": state.failures,
        "lastError": error if own or error is None else {"code": error["code"]},
        "webhookError": state.webhook_error and (state.webhook_error if own else "A delivery failed."),
        "warnings": list(state.warnings),
        "toolsUsed": list(state.tools_used),
        "createdAt": iso(listing.created_at),
        "lastCheckedAt": iso_or_none(state.last_checked_at),
        "nextCheckAt": iso(upcoming) if state.status == "active" and upcoming < state.expires_at else None,
        "overdue": is_overdue(listing.timetable, state, now),
        "expiresAt": iso(state.expires_at),
    }


class Listings:
    def __init__(self, watches: Watches, audit: Audit) -> None:
        self._watches = watches
        self._audit = audit

    def page(self, caller: Caller, request: ListRequest) -> WatchList:
        """Newest first."""
        asked = [request.kind] if request.kind else list(LIST)
        kinds = [kind for kind in asked if not tool_denial(caller, LIST[kind])]
        if not kinds:
            self._audit.require_tool(caller, LIST[asked[0]])
        now = self._watches.clock()
        found = list(islice(self._matches(caller, request, kinds, now), request.limit + 1))
        return {
            "watches": [summary(caller, listing, state, now) for _, listing, state in found[: request.limit]],
            "nextCursor": found[request.limit - 1][0] if len(found) > request.limit else None,
        }

    def _matches(
        self, caller: Caller, request: ListRequest, kinds: list[Kind], now: float
    ) -> Iterator[tuple[str, Listing, State]]:
        live, size = request.status in ("live", "active", "paused", "failing"), request.limit + 1
        words = request.q.casefold().split()
        read = max(size, SEARCH_READ) if words or request.status == "failing" else size
        rosters = [self._watches.roster(caller.owner.org, kind, live, request.cursor, read) for kind in kinds]
        rows = (
            (place, listing)
            for place, listing in heapq.merge(*rosters, key=lambda row: row[0])
            if may_see(caller, listing.owner, listing.kind)
            and request.user in (None, listing.owner.user)
            and (not words or _mentions(caller, listing, words))
        )
        while some := list(islice(rows, size)):
            states = self._watches.states([listing.ref for _, listing in some])
            for (place, listing), state in zip(some, states, strict=True):
                if state and _has_status(request.status, listing, state, now):
                    yield place, listing, state
