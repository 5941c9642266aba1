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
from wakewhen.rules.timetable import next_check_at
from wakewhen.service.audit import Audit
from wakewhen.service.reports import error_reply
from wakewhen.service.watches import Listing, Watches


def owns(caller: Caller, owner: Owner) -> bool:
    return (caller.owner.org, caller.owner.user) == (owner.org, owner.user)


def may_see(caller: Caller, owner: Owner, kind: Kind) -> bool:
    return owner.org == caller.owner.org and (kind == "page" or caller.is_admin or owns(caller, owner))


def summary(caller: Caller, listing: Listing, state: State) -> WatchSummary:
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
        "pageUrl": listing.page_url if own or listing.page_url is None else origin(listing.page_url),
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
        found = list(islice(self._matches(caller, request, kinds), request.limit + 1))
        return {
            "watches": [summary(caller, listing, state) for _, listing, state in found[: request.limit]],
            "nextCursor": found[request.limit - 1][0] if len(found) > request.limit else None,
        }

    def _matches(self, caller: Caller, request: ListRequest, kinds: list[Kind]) -> Iterator[tuple[str, Listing, State]]:
        live, size = request.status in ("live", "active", "paused"), request.limit + 1
        rosters = [self._watches.roster(caller.owner.org, kind, live, request.cursor, size) for kind in kinds]
        rows = (
            (place, listing)
            for place, listing in heapq.merge(*rosters, key=lambda row: row[0])
            if may_see(caller, listing.owner, listing.kind) and request.user in (None, listing.owner.user)
        )
        while some := list(islice(rows, size)):
            states = self._watches.states([listing.ref for _, listing in some])
            for (place, listing), state in zip(some, states, strict=True):
                if state and request.status in ("all", state.status, "ended" if state.ended else "live"):
                    yield place, listing, state
