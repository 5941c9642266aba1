"""Shows one watch. Its owner also sees its definition, its latest readings and why it is quiet."""

import time
from dataclasses import dataclass
from typing import cast

from wakewhen.accounts.audit import Audit
from wakewhen.accounts.policy import LIST, OWNER_TOOL, tool_denial
from wakewhen.accounts.records import Caller
from wakewhen.conditions.readings import Mark
from wakewhen.conditions.spec import Condition
from wakewhen.conditions.wording.describe import describe, why_quiet
from wakewhen.model.limits import DAY
from wakewhen.model.replies import LatestReading, WatchDetail
from wakewhen.model.times import Clock
from wakewhen.rules.masking import mask_url
from wakewhen.watches.access import WatchFinder, owns
from wakewhen.watches.commit import Listing
from wakewhen.watches.managing.listing import Listings
from wakewhen.watches.starting.as_request import as_request
from wakewhen.watches.update import Watch


@dataclass(frozen=True)
class Details:
    finder: WatchFinder
    listings: Listings
    audit: Audit
    clock: Clock

    def get(self, caller: Caller, name: str) -> WatchDetail:
        watch = self.finder.visible(caller, name)
        definition = watch.definition
        self.audit.require_tool(caller, LIST[definition.kind])
        detail = cast(WatchDetail, self.listings.summary(caller, Listing.of(definition), watch.state))
        if owns(caller, definition.owner) and not tool_denial(caller, OWNER_TOOL, definition.kind):
            detail["definition"] = as_request(watch, mask_url)
            detail["readings"] = [_reading(condition, mark) for condition, mark in _marks(watch)]
            detail["quiet"] = _quiet(watch, self.clock())
        return detail


def _marks(watch: Watch) -> list[tuple[Condition, Mark]]:
    spec = watch.definition.conditions
    return list(zip(spec.conditions, watch.state.readings.marks_for(spec), strict=True))


def _reading(condition: Condition, mark: Mark) -> LatestReading:
    reading: LatestReading = {
        "id": condition.id,
        "description": describe(condition),
        "holds": bool(mark.holds),
        "value": mark.value,
    }
    if mark.holds is None:
        reading["unknown"] = True
    return reading


def _quiet(watch: Watch, now: float) -> str:
    spec, state = watch.definition.conditions, watch.state
    if state.status != "active":
        return f"it has ended: it is {state.status}" if state.ended else "it is paused"
    if error := state.health.last_error:
        return f"the last check failed: {error.message}"
    if watch.definition.source.type_name == "channel":
        return "it is waiting for a post"
    if not spec.conditions:
        return "its last run emitted nothing" if not _fired_at_last_check(watch) else "it fired at its last check"
    if state.readings.streak:
        return f"confirming: it has held for {state.readings.streak} of {spec.confirm_checks} checks"
    until = (state.activity.last_triggered_at or 0) + spec.cooldown_seconds
    if spec.cooldown_seconds and until > now:
        return time.strftime(
            f"cooling down until {'%H:%M' if until - now < DAY else '%F %H:%M'} UTC", time.gmtime(until)
        )
    rows = _marks(watch)
    unmet = [(condition, mark) for condition, mark in rows if not mark.holds]
    return "; ".join(why_quiet(*row) for row in (unmet if spec.mode == "all" and unmet else rows))


def _fired_at_last_check(watch: Watch) -> bool:
    activity = watch.state.activity
    return activity.last_triggered_at == activity.last_checked_at
