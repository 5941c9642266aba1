"""One check, from top to bottom: load the watch, get its content, read it, decide and commit."""

from dataclasses import dataclass
from functools import partial
from time import perf_counter

from msgspec.structs import replace

from wakewhen.content.page import Page
from wakewhen.model.errors import CheckFailed, FailureCode, Refusal, RefusalCode
from wakewhen.model.limits import CHECK_SECONDS, MINUTE, OFFLINE_RETRY_SECONDS, SCHEDULED_RUN_SECONDS
from wakewhen.model.replies import CheckReport, Posted
from wakewhen.model.times import Clock
from wakewhen.net.ports import Web
from wakewhen.rules.invisible import cleaned
from wakewhen.sandbox.ports import Sandbox
from wakewhen.schedules import progress
from wakewhen.schedules.fairness import Requester, working_for
from wakewhen.sources.outcomes import Failed, Outcome, failure_of
from wakewhen.sources.reader import read_content
from wakewhen.sources.registry import Sources
from wakewhen.sources.source import CheckContext
from wakewhen.storage.items import NotYetReadable
from wakewhen.watches import transitions
from wakewhen.watches.checking.decide import decide, is_offline
from wakewhen.watches.checking.receive import Receiver
from wakewhen.watches.checking.reports import check_report
from wakewhen.watches.checking.slow_down import share_slow_down
from wakewhen.watches.definition import Definition
from wakewhen.watches.ports import Metrics
from wakewhen.watches.repository import Watches, WatchNotFound
from wakewhen.watches.state import State, new_state, pending_final_check
from wakewhen.watches.update import Update, Watch, with_lease

LEASE_MARGIN = 15
LONGEST_OFFLINE_RETRY = 5 * MINUTE
STRAY_AFTER = 20 * MINUTE
"""Ticks that were already queued can arrive this long after their timer was cleared."""

_REFUSED_AT_START: dict[FailureCode, tuple[RefusalCode, str]] = {
    "url_forbidden": ("url_forbidden", "url"),
    "tool_refused": ("ACTIVATION_DENIED", "tool.name"),
}


@dataclass(frozen=True)
class Checker:
    watches: Watches
    sources: Sources
    sandbox: Sandbox
    web: Web
    metrics: Metrics
    clock: Clock

    def tick(self, ref: str, slot_time: float) -> float | None:
        """Make a scheduled check. If this machine is offline, return the seconds after which to try it again."""
        try:
            watch = self.watches.load(ref)
        except WatchNotFound:
            watch = None
        if watch is None or watch.state.status != "active":
            if watch is None or self.clock() - watch.state.life.since > STRAY_AFTER:
                # A process set the timer just as the watch stopped, and died before it could clear it.
                self.watches.report_stray_timer(ref)
            return None
        schedule = watch.definition.schedule
        slot = None if slot_time == pending_final_check(schedule, watch.state) else schedule.slot_at(slot_time)
        result = self._check(watch, slot, urgent=False)
        if result is None or not is_offline(result[0]):
            return None
        if watch.definition.source.repeatable:
            return OFFLINE_RETRY_SECONDS
        # A monitor's run costs more and is audited, so its retries thin out.
        return min(max(self.clock() - slot_time, OFFLINE_RETRY_SECONDS), LONGEST_OFFLINE_RETRY)

    def check_now(self, ref: str) -> CheckReport:
        for _ in range(3):
            watch = self.watches.load(ref)
            transitions.require_live(watch.state)
            if result := self._check(watch, None, urgent=True):
                return check_report(watch.definition, *result)
        raise Refusal("conflict", "Another check of this watch is running. Try again in a moment.")

    def first_check(self, definition: Definition, preview: bool) -> Outcome:
        self.validate(definition)
        definition = replace(definition, conditions=replace(definition.conditions, suggest=True))
        outcome = self._observe(definition, new_state(), CHECK_SECONDS, may_skip=False, urgent=True, preview=preview)
        if isinstance(outcome, Failed) and outcome.failure.code in _REFUSED_AT_START:
            code, field = _REFUSED_AT_START[outcome.failure.code]
            raise Refusal(code, outcome.failure.message, field)
        return outcome

    def receive(self, ref: str, page: Page, delivery_id: str | None) -> Posted:
        """Judge a post to a channel."""

        def read(watch: Watch, posted: Page) -> Outcome:
            return self._observe(watch.definition, watch.state, CHECK_SECONDS, False, urgent=True, posted=posted)

        return Receiver(self.watches, self.sandbox, read).receive(ref, page, delivery_id, self.clock())

    def validate(self, definition: Definition) -> None:
        """Raise a Refusal that names the field, if this watch could never work."""
        self.sources(definition.source).validate(definition.source, definition.owner)
        if definition.conditions.conditions:
            self.sandbox.validate(definition.conditions)
        if webhook := definition.destinations.webhook:
            try:
                self.web.admit(webhook.url)
            except CheckFailed as failed:
                raise Refusal("url_forbidden", failed.failure.message, "webhook.url") from None

    def _check(self, watch: Watch, slot: int | None, urgent: bool) -> tuple[Outcome, Update] | None:
        """Check the watch. `slot` is None outside its schedule. Return None if the check was skipped or lost a race."""
        definition, began, stopwatch = watch.definition, self.clock(), perf_counter()
        due = began if slot is None else definition.schedule.time_of(slot)
        may_skip = not urgent or watch.state.readings.reportable
        seconds: float = CHECK_SECONDS
        unclaimed = watch.state.progress
        if _claimed(watch, slot, began) is None:
            return None
        if not definition.source.repeatable:
            # Take a lease first: tool calls use quota and may have side effects, so two runs must not overlap.
            seconds = CHECK_SECONDS if slot is None else SCHEDULED_RUN_SECONDS
            watch, lease = self.watches.try_change(definition.ref, partial(_leased, slot, seconds), read=watch)
            if lease is None:
                return None
            slot = None

        try:
            outcome = self._observe(watch.definition, watch.state, seconds, may_skip, urgent)
        except NotYetReadable:
            if self.watches.load(definition.ref).state.revision == watch.state.revision:
                raise
            # An edit removed a baseline during this check, which would not have been committed anyway.
            return None
        conclude = partial(_concluded, replace(watch.state, progress=unclaimed), slot, outcome, due, began)
        _, update = self.watches.try_change(definition.ref, conclude, read=watch)
        if update is None or (update.state.activity.checks == watch.state.activity.checks and not is_offline(outcome)):
            return None

        failure = failure_of(outcome)
        code = failure.code if failure else None
        previous = watch.state.health.last_error
        if previous is None or previous.code != code:
            # Only a new failure is shared, or one page that always fails so would keep the others from being checked.
            share_slow_down(self.watches, definition, failure)
        self.metrics.checked(definition.ref, perf_counter() - stopwatch, max(began - due, 0), update.triggers, code)
        return outcome, update

    def _observe(
        self,
        definition: Definition,
        state: State,
        seconds: float,
        may_skip: bool,
        urgent: bool,
        preview: bool = False,
        posted: Page | None = None,
    ) -> Outcome:
        """Get the source's content, and have the conditions read it."""
        context = CheckContext(
            ref=definition.ref,
            owner=definition.owner,
            schedule=definition.schedule,
            conditions=definition.conditions,
            readings=state.readings,
            page=state.page,
            emits=state.emits,
            load_baseline=partial(self.watches.baseline, definition, state),
            load_script_record=partial(self.watches.script_record, definition.ref, state),
            seconds=seconds,
            may_skip=may_skip,
            preview=preview,
            lifetime=max(definition.ttl_seconds, state.life.expires_at - self.clock()),
            counted_demand=state.active_demand,
        )
        owner, source = definition.owner, definition.source
        try:
            with working_for(Requester(owner.org, owner.user, urgent, can_wait=not urgent and source.repeatable)):
                found = posted or self.sources(source).get(source, context)
                if isinstance(found, Page):
                    found = read_content(self.sandbox, found, source.watched_url, context)
        except CheckFailed as failed:
            found = Failed(failed.failure)
        return cleaned(found)


def _claimed(watch: Watch, slot: int | None, now: float) -> State | None:
    """Return the state with this slot marked as served, or None if the slot is not to be checked."""
    state = watch.state
    if slot is None:
        return state
    served = progress.claim(watch.definition.schedule, state.progress, slot, now)
    return replace(state, progress=served) if served and state.status == "active" else None


def _leased(slot: int | None, seconds: float, watch: Watch, now: float) -> Update | None:
    # A lease that ends later than any can was taken before the clock was set back, and is ignored.
    held = 0 < watch.state.activity.lease_until - now <= SCHEDULED_RUN_SECONDS + 2 * LEASE_MARGIN
    state = None if held or watch.state.ended else _claimed(watch, slot, now)
    return with_lease(state, round(now + seconds + LEASE_MARGIN, 3)) if state else None


def _concluded(
    seen: State, slot: int | None, outcome: Outcome, due: float, began: float, watch: Watch, now: float
) -> Update | None:
    """Decide on the outcome. Drop it if the watch was checked, edited, paused or ended since it was `seen`."""
    state = watch.state
    if (state.activity.checks, state.activity.lease_until) != (seen.activity.checks, seen.activity.lease_until):
        return None
    if (state.status, state.revision) == (seen.status, seen.revision) and (claimed := _claimed(watch, slot, began)):
        if is_offline(outcome):
            # The slot is left unserved, even if a lease had claimed it, so that it can be tried again.
            claimed = replace(with_lease(state, 0).state, progress=seen.progress)
        elif slot is not None:
            claimed = replace(claimed, activity=replace(claimed.activity, late_seconds=max(int(now - due), 0)))
        return decide(watch.definition, claimed, outcome, due, round(now, 3))
    return with_lease(state, 0)
