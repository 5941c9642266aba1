"""One check, in a straight line: load, look, decide, commit."""

from collections.abc import Callable
from time import perf_counter

from msgspec.structs import replace

from wakewhen.model.errors import CheckFailed, Refusal
from wakewhen.model.limits import CHECK_SECONDS, MINUTE, SCHEDULED_RUN_SECONDS
from wakewhen.model.readings import Failed, Outcome
from wakewhen.model.replies import CheckReport
from wakewhen.model.settings import Settings
from wakewhen.model.state import State
from wakewhen.model.steps import Step, Watch
from wakewhen.model.watch import Definition, PageSpec
from wakewhen.ports import Apps, Meter, Sandbox, Vault, Web
from wakewhen.rules import lifecycle, timetable
from wakewhen.rules.decision import decide
from wakewhen.service.audit import Audit
from wakewhen.service.callers import Callers
from wakewhen.service.catalogue import Catalogue
from wakewhen.service.keyring import Keyring
from wakewhen.service.monitor_runs import MonitorRuns
from wakewhen.service.page_checks import PageChecks
from wakewhen.service.reports import check_report, failure_of
from wakewhen.service.watches import Unknown, Watches

LEASE_MARGIN = 15
STRAY_AFTER = 20 * MINUTE
"""Ticks that were already queued can come this long after their timer was cleared."""

Claim = Callable[[State, float], State | None]
"""The state with this check's turn taken at that time, or None if the check is not to be made."""


def _out_of_turn(state: State, _: float) -> State:
    return state


class Checking:
    def __init__(
        self,
        watches: Watches,
        settings: Settings,
        *,
        web: Web,
        sandbox: Sandbox,
        apps: Apps,
        vault: Vault,
        meter: Meter,
    ) -> None:
        store, clock = watches.store, watches.clock
        keyring = Keyring(store, vault)
        catalogue, audit = Catalogue(store, clock, keyring, apps), Audit(store, clock, settings)
        self._watches = watches
        self._pages = PageChecks(web, sandbox, keyring, watches)
        self._monitors = MonitorRuns(watches, sandbox, web, catalogue, keyring, Callers(store), audit, settings)
        self._sandbox = sandbox
        self._web = web
        self._meter = meter

    def tick(self, ref: str, slot_time: float) -> None:
        """A scheduled check."""
        try:
            watch = self._watches.load(ref)
        except Unknown:
            watch = None
        if watch is None or watch.state.status != "active":
            # A process that set the timer just as the watch stopped, and then died, leaves no other trace of it.
            if watch is None or self._watches.clock() - watch.state.status_since > STRAY_AFTER:
                self._watches.report_stray_timer(ref)
            return
        times = watch.definition.timetable
        slot = times.slot_at(slot_time)
        self._check(watch, lambda state, now: timetable.claim(times, state, slot, now), times.time_of(slot), True)

    def check_now(self, ref: str) -> CheckReport:
        for _ in range(3):
            watch = self._watches.load(ref)
            lifecycle.require_live(watch.state)
            if result := self._check(watch, _out_of_turn, self._watches.clock(), scheduled=False):
                return check_report(watch.definition, *result)
        raise Refusal("conflict", "Another check of this watch is running. Try again in a moment.")

    def trial(self, definition: Definition, preview: bool) -> Outcome:
        self._sandbox.vet(definition.spec)
        if definition.webhook:
            try:
                self._web.admit(definition.webhook.url)
            except CheckFailed as failed:
                raise Refusal("url_forbidden", failed.failure.message, "webhook.url") from None
        spec, state = definition.spec, State("", 0)
        if not isinstance(spec, PageSpec):
            return self._monitors.run(definition, spec, state, CHECK_SECONDS, preview)
        outcome = self._pages.look(definition, spec, state, shortcuts=False)
        if isinstance(outcome, Failed) and outcome.failure.code == "url_forbidden":
            raise Refusal("url_forbidden", outcome.failure.message, "url")
        return outcome

    def _check(self, watch: Watch, claim: Claim, due: float, scheduled: bool) -> tuple[Outcome, Step] | None:
        """None if the check was not made, or lost to another."""
        definition, spec = watch.definition, watch.definition.spec
        began, claimed_at = perf_counter(), self._watches.clock()
        if claim(watch.state, claimed_at) is None:
            return None
        if isinstance(spec, PageSpec):
            outcome = self._pages.look(definition, spec, watch.state, shortcuts=scheduled or watch.state.reportable)
        else:
            seconds = SCHEDULED_RUN_SECONDS if scheduled else CHECK_SECONDS
            leased = self._lease(watch, claim, seconds + LEASE_MARGIN)
            if leased is None:
                return None
            watch, claim = leased, _out_of_turn
            outcome = self._monitors.run(definition, spec, watch.state, seconds)

        step = self._commit(watch, lambda state: claim(state, claimed_at), outcome, due)
        if step is None:
            return None
        failure = failure_of(outcome)
        code = failure.code if failure else None
        self._meter.checked(definition.ref, perf_counter() - began, max(claimed_at - due, 0), step.triggers, code)
        return outcome, step

    def _lease(self, watch: Watch, claim: Claim, seconds: float) -> Watch | None:
        """A script's calls count and may write, so its turn is taken before it runs."""
        taken = False

        def take(current: Watch, now: float) -> Step | None:
            nonlocal taken
            # A lease that reaches further ahead than any can was taken before the clock was set back.
            held = 0 < current.state.lease_until - now <= SCHEDULED_RUN_SECONDS + 2 * LEASE_MARGIN
            state = None if held or current.state.ended else claim(current.state, now)
            taken = state is not None
            return None if state is None else Step(replace(state, lease_until=now + seconds))

        leased = self._watches.change(watch.definition.ref, take, read=watch)
        return leased if taken else None

    def _commit(
        self, watch: Watch, claim: Callable[[State], State | None], outcome: Outcome, due: float
    ) -> Step | None:
        """A check loses to another check, a pause or an end. Over a renewal or a delivery note it is decided again."""
        seen = watch.state
        step: Step | None = None

        def conclude(current: Watch, now: float) -> Step | None:
            nonlocal step
            state = current.state
            same_turn = state.checks == seen.checks and state.lease_until == seen.lease_until
            claimed = claim(state) if same_turn and state.status == seen.status else None
            step = None if claimed is None else decide(watch.definition, claimed, outcome, due, round(now, 3))
            if step is None and same_turn and state.lease_until:
                return Step(replace(state, lease_until=0))
            return step

        self._watches.change(watch.definition.ref, conclude, read=watch)
        return step
