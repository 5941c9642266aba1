"""Every change of a watch's status. No other file sets one.

    active           -> paused      pause, give_up
    paused           -> active      resume
    active or paused -> done        finish
    active or paused -> cancelled   cancel
    active or paused -> expired     expire

The last three are final. An owner who did not ask for a change is told of it by an event.
"""

from msgspec.structs import replace

from wakewhen.model.enums import Status
from wakewhen.model.errors import Failure, Refusal
from wakewhen.model.values import Json
from wakewhen.watches.definition import Definition
from wakewhen.watches.state import State
from wakewhen.watches.update import PendingEvent, Update


def require_live(state: State) -> None:
    if state.ended:
        raise Refusal("conflict", f"This watch has ended: it is {state.status}. Start a new one.")


def has_run_out(state: State, now: float) -> bool:
    return not state.ended and now >= state.life.expires_at


def pause(state: State, now: float) -> State:
    return state if state.status == "paused" else _with_status(state, "paused", now)


def give_up(state: State, failure: Failure, now: float) -> Update:
    """Pause a watch that has been failing for days."""
    state = pause(state, now)
    message = f"Paused after three days of failure; resume it to go on. {failure.message}"
    return Update(state, (failure_event(replace(failure, message=message), state),))


def resume(definition: Definition, state: State, now: float) -> State:
    """Serve the current slot. Earlier failures are forgotten, or a watch paused for failing would pause again."""
    if state.status == "active":
        return state
    return replace(
        _with_status(state, "active", now),
        health=replace(state.health, failures=0, failing_since=None),
        progress=replace(state.progress, doublings=0, resume_slot=definition.schedule.slot_at(now)),
    )


def finish(state: State, reason: str, now: float) -> State:
    return _end(state, "done", reason, now)


def cancel(state: State, now: float, cause: Failure | None = None) -> Update:
    """Give a `cause` unless the owner asked for this."""
    revoked = cause is not None and cause.code == "access_revoked"
    state = _end(state, "cancelled", "access revoked" if revoked else "cancelled", now)
    return Update(state, (failure_event(cause, state),) if cause else ())


def expire(definition: Definition, state: State, now: float) -> Update:
    data: dict[str, Json] = {"checks": state.activity.checks, "triggers": state.activity.triggers}
    if conditions := definition.conditions.conditions:
        data["conditions"] = [
            {"id": condition.id, "holds": bool(mark.holds), "value": mark.value}
            for condition, mark in zip(conditions, state.readings.marks, strict=False)
        ]
    if state.health.warnings:
        data["warnings"] = list(state.health.warnings)
    if error := state.health.last_error:
        data["lastError"] = {"code": error.code, "message": error.message}
    return Update(_end(state, "expired", "expired", now), (PendingEvent("poll.expired", data),))


def failure_event(failure: Failure, state: State) -> PendingEvent:
    error = {"code": failure.code, "message": failure.message}
    data = {"error": error, "consecutiveFailures": state.health.failures, "status": state.status}
    return PendingEvent("poll.failed", data)


def _end(state: State, status: Status, reason: str, now: float) -> State:
    state = _with_status(state, status, now)
    life = replace(state.life, reason=reason, ended_at=round(now, 3))
    return replace(state, life=life, activity=replace(state.activity, lease_until=0))


def _with_status(state: State, status: Status, now: float) -> State:
    since = round(max(now, state.life.since + 0.001), 3)
    return replace(state, life=replace(state.life, status=status, since=since))
