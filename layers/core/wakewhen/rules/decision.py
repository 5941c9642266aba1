"""From what a check saw to the step that the watch takes."""

import re

from msgspec.structs import replace

from wakewhen.model import limits
from wakewhen.model.errors import Failure
from wakewhen.model.readings import Failed, Outcome, Readings, Run, Unchanged
from wakewhen.model.state import State
from wakewhen.model.steps import Happening, Step
from wakewhen.model.values import shorten
from wakewhen.model.watch import Definition, PageSpec, Timetable
from wakewhen.rules import lifecycle, timetable
from wakewhen.rules.firing import judge
from wakewhen.rules.fitting import with_values
from wakewhen.rules.masking import mask_echoes, mask_url
from wakewhen.rules.trigger import trigger_data

STORED_MESSAGE_BYTES = 200


def decide(definition: Definition, state: State, outcome: Outcome, began: float, now: float) -> Step:
    """`began` is when the check was due, from which a backoff is measured."""
    times = definition.timetable
    if state.failing_since is not None and state.last_checked_at is not None:
        # Days in which no check was made, as while a laptop sleeps, are not days of failure.
        idle = now - state.last_checked_at - 2 * timetable.longest_gap(times)
        state = replace(state, failing_since=state.failing_since + max(int(idle), 0))
    state = replace(state, checks=state.checks + 1, last_checked_at=now, lease_until=0)
    if isinstance(outcome, Unchanged):
        return Step(replace(_succeeded(times, state, now), validators=outcome.validators))
    if isinstance(outcome, Failed):
        return _failed(times, state, outcome.failure, began, now)
    if isinstance(outcome, Run):
        return _ran(times, state, outcome, began, now)
    assert isinstance(definition.spec, PageSpec)
    return _read(definition.spec, _succeeded(times, state, now), outcome, now)


def recent_emits(state: State, now: float) -> tuple[int, ...]:
    return tuple(time for time in state.emit_times if abs(now - time) < limits.HOUR)


def _succeeded(times: Timetable, state: State, now: float) -> State:
    if state.last_error is None:
        return state
    return replace(timetable.recover(times, state, now), failures=0, failing_since=None, last_error=None)


def _failed(times: Timetable, state: State, failure: Failure, began: float, now: float) -> Step:
    if failure.code == "access_revoked":
        return lifecycle.cancel(state, now, failure)
    since = now if state.failing_since is None else state.failing_since
    state = replace(state, failures=state.failures + 1, failing_since=since, last_error=_stored(failure))
    persistent = state.failures >= limits.FAILURES_BEFORE_NOTICE
    double = persistent or state.doublings > 0 or failure.code == "rate_limited"
    state = timetable.back_off(times, state, began, now, double, failure.retry_after)

    gives_up = persistent and state.status == "active" and now - since >= limits.FAILING_BEFORE_PAUSE
    if gives_up:
        state = replace(state, status="paused")
        failure = replace(failure, message=f"Paused after three days of failure; resume it to go on. {failure.message}")
    notify = gives_up or state.failures == limits.FAILURES_BEFORE_NOTICE
    return Step(state, (lifecycle.failure_notice(failure, state),) if notify else ())


def _stored(failure: Failure) -> Failure:
    """As lists show it. What a script throws can quote a page or its state, so only the place is kept."""
    if failure.code == "script_error":
        place = re.search(r"\bline \d{1,6}\b", failure.message, re.IGNORECASE)
        where = f" at {place[0].lower()}" if place else ""
        return Failure(failure.code, f"The script failed{where}. Check it now to see the error and its logs.")
    return Failure(failure.code, shorten(failure.message, STORED_MESSAGE_BYTES))


def _ran(times: Timetable, state: State, run: Run, began: float, now: float) -> Step:
    state = replace(
        state,
        tools_used=tuple(dict.fromkeys([*state.tools_used, *run.tools_used])),
        warnings=tuple(warning.code for warning in run.warnings),
        emit_times=recent_emits(state, now),
    )
    if run.failure:
        return _failed(times, state, run.failure, began, now)
    if run.rate_limit:
        state = replace(state, failures=0, failing_since=None, last_error=_stored(run.rate_limit))
        state = timetable.back_off(times, state, began, now, True, run.rate_limit.retry_after)
    else:
        state = _succeeded(times, state, now)
    if run.emitted:
        emit_times = state.emit_times + (int(now),) * len(run.emitted)
        state = replace(state, triggers=state.triggers + len(run.emitted), last_triggered_at=now, emit_times=emit_times)
    if run.stop is not None:
        state = lifecycle.end(state, "done", run.stop, now)
    happenings = tuple(Happening("poll.triggered", data) for data in run.emitted)
    return Step(state, happenings, {} if run.state is None else {0: run.state})


def _read(spec: PageSpec, state: State, readings: Readings, now: float) -> Step:
    judgement = judge(spec, state, readings.conditions, now)
    values = mask_echoes([mark.value for mark in judgement.marks], spec.url)
    state = replace(
        state,
        marks=with_values(judgement.marks, values),
        streak=judgement.streak,
        warnings=tuple(dict.fromkeys(warning.code for warning in readings.warnings)),
        reportable=not readings.warnings and not any(reading.keyed_by for reading in readings.conditions),
        validators=readings.validators if judgement.settled else None,
        page_digest=readings.page_digest if judgement.settled else None,
    )
    happenings = []
    if judgement.fires:
        matched = [(c.id, r) for c, r in zip(spec.conditions, readings.conditions, strict=True) if r.holds]
        happenings.append(Happening("poll.triggered", mask_echoes(trigger_data(mask_url(spec.url), matched), spec.url)))
        state = replace(state, triggers=state.triggers + 1, last_triggered_at=now)
        if spec.fire_policy == "once":
            state = lifecycle.end(state, "done", "fired", now)
    if judgement.gone_blind and not state.ended:
        message = (
            f"{', '.join(judgement.gone_blind)} had a value, and has had none for {limits.UNKNOWNS_BEFORE_NOTICE} "
            "checks. The site may be down or redesigned: preview it, and start a new watch if needed. This one goes on."
        )
        happenings.append(lifecycle.failure_notice(Failure("no_match", message), state))
    return Step(state, tuple(happenings), judgement.bodies)
