"""Turns a check's outcome into an update of the watch. This is pure: the time is passed in."""

import re

from msgspec.structs import replace

from wakewhen.conditions.firing import judge
from wakewhen.model import limits
from wakewhen.model.errors import Failure
from wakewhen.model.values import shorten
from wakewhen.schedules import progress
from wakewhen.schedules.timetable import Timetable
from wakewhen.sources.outcomes import Failed, Outcome, Pace, Ran, Read, Unchanged, failure_of
from wakewhen.watches import transitions
from wakewhen.watches.definition import Definition
from wakewhen.watches.history import next_row
from wakewhen.watches.state import State
from wakewhen.watches.update import PendingEvent, Update

STORED_MESSAGE_BYTES = 200


def decide(definition: Definition, state: State, outcome: Outcome, due: float, now: float) -> Update:
    """`due` is when the check was due. A backoff is measured from then."""
    schedule = definition.schedule
    if is_offline(outcome):
        # This machine is at fault and not the site, so the check is not counted and nothing backs off.
        return Update(replace(state, health=replace(state.health, last_error=failure_of(outcome))))
    state = _counted(schedule, state, now)
    match outcome:
        case Unchanged():
            update = Update(replace(_succeeded(schedule, state, now), page=outcome.page))
        case Read():
            update = _read(definition, _succeeded(schedule, state, now), outcome, now)
        case Failed():
            update = _failed(schedule, state, outcome.failure, due, now)
        case Ran():
            update = _ran(schedule, state, outcome, due, now)
    if outcome.record:
        state = replace(update.state, script_generation=state.activity.checks)
        update = replace(update, state=state, script_record=outcome.record)
    return _paced(schedule, update, outcome.pace, due) if outcome.pace else update


def is_offline(outcome: Outcome) -> bool:
    failure = failure_of(outcome)
    return failure is not None and failure.code == "offline"


def _paced(schedule: Timetable, update: Update, pace: Pace, due: float) -> Update:
    state = update.state
    slowed = progress.skip(schedule, state.progress, due, pace.stride) if pace.stride > 1 else state.progress
    return replace(update, state=replace(state, demand=pace.demand, progress=slowed))


def _counted(schedule: Timetable, state: State, now: float) -> State:
    activity, health = state.activity, state.health
    if health.failing_since is not None and activity.last_checked_at is not None:
        # Days without checks, as when a laptop sleeps, do not count as days of failure.
        idle = now - activity.last_checked_at - 2 * progress.longest_gap(schedule)
        health = replace(health, failing_since=health.failing_since + max(int(idle), 0))
    activity = replace(activity, checks=activity.checks + 1, last_checked_at=now, lease_until=0)
    return replace(state, activity=activity, health=health)


def _triggered(state: State, count: int, now: float) -> State:
    activity = replace(state.activity, triggers=state.activity.triggers + count, last_triggered_at=now)
    return replace(state, activity=activity)


def _succeeded(schedule: Timetable, state: State, now: float) -> State:
    if state.health.last_error is None:
        return state
    health = replace(state.health, failures=0, failing_since=None, last_error=None)
    return replace(state, health=health, progress=progress.recover(schedule, state.progress, now))


def _failed(schedule: Timetable, state: State, failure: Failure, due: float, now: float) -> Update:
    if failure.code == "access_revoked":
        return transitions.cancel(state, now, failure)
    failures, previous = state.health.failures + 1, state.health.last_error
    if failure.code == "sign_in_required":
        # Only the owner can fix this, so they are told at once.
        notify = previous is None or previous.code != failure.code
    else:
        notify = failures == limits.FAILURES_BEFORE_NOTICE
    since = now if state.health.failing_since is None else state.health.failing_since
    persistent = failures >= limits.FAILURES_BEFORE_NOTICE
    double = persistent or state.progress.doublings > 0 or failure.code == "rate_limited"
    state = replace(
        state,
        health=replace(state.health, failures=failures, failing_since=since, last_error=_for_lists(failure)),
        progress=progress.back_off(schedule, state.progress, due, now, double, failure.retry_after),
    )
    if persistent and state.status == "active" and now - since >= limits.FAILING_BEFORE_PAUSE:
        return transitions.give_up(state, failure, now)
    return Update(state, (transitions.failure_event(failure, state),) if notify else ())


def _for_lists(failure: Failure) -> Failure:
    """Shorten a failure for storing. A script's error can quote a page or its state, so only its line is kept."""
    if failure.code == "script_error":
        place = re.search(r"\bline \d{1,6}\b", failure.message, re.IGNORECASE)
        where = f" at {place[0].lower()}" if place else ""
        return Failure(failure.code, f"The script failed{where}. Check it now to see the error and its logs.")
    return Failure(failure.code, shorten(failure.message, STORED_MESSAGE_BYTES))


def _read(definition: Definition, state: State, read: Read, now: float) -> Update:
    activity = state.activity
    verdict = judge(
        definition.conditions, state.readings, read.readings, read.url, activity.checks, activity.last_triggered_at, now
    )
    warnings = tuple(dict.fromkeys(warning.code for warning in read.readings.warnings))
    state = replace(
        state,
        readings=verdict.memory,
        health=replace(state.health, warnings=warnings),
        page=read.page if verdict.settled else read.page.without_shortcuts(),
    )
    ids = [condition.id for condition in definition.conditions.conditions]
    values = dict(zip(ids, [mark.value for mark in verdict.memory.marks], strict=True))
    history, row = next_row(state.history, values, now)
    state = replace(state, history=history)
    events = []
    if verdict.trigger is not None:
        data = {name: value for name, value in verdict.trigger.items() if name != "pageUrl" or value}
        events.append(PendingEvent("poll.triggered", data))
        state = _triggered(state, 1, now)
    if verdict.final:
        state = transitions.finish(state, "fired", now)
    elif verdict.failure:
        events.append(transitions.failure_event(verdict.failure, state))
    return Update(state, tuple(events), verdict.baselines, history_row=row)


def _ran(schedule: Timetable, state: State, run: Ran, due: float, now: float) -> Update:
    state = replace(
        state,
        health=replace(state.health, warnings=tuple(warning.code for warning in run.warnings)),
        emits=state.emits.after(len(run.emitted), now),
    )
    if run.failure:
        return _failed(schedule, state, run.failure, due, now)
    if run.rate_limit:
        state = replace(
            state,
            health=replace(state.health, failures=0, failing_since=None, last_error=_for_lists(run.rate_limit)),
            progress=progress.back_off(schedule, state.progress, due, now, True, run.rate_limit.retry_after),
        )
    else:
        state = _succeeded(schedule, state, now)
    if run.emitted:
        state = _triggered(state, len(run.emitted), now)
    if run.stop is not None:
        state = transitions.finish(state, run.stop, now)
    return Update(state, tuple(PendingEvent("poll.triggered", data) for data in run.emitted))
