"""The ways a watch ends, pauses and resumes.

active ⇄ paused        active or paused → done | cancelled | expired
"""

from msgspec.structs import replace

from wakewhen.model.errors import Failure, Refusal
from wakewhen.model.state import State, Status
from wakewhen.model.steps import Happening, Step
from wakewhen.model.values import Json
from wakewhen.model.watch import Definition, PageSpec


def end(state: State, status: Status, reason: str, now: float) -> State:
    return replace(state, status=status, reason=reason, ended_at=now, lease_until=0)


def failure_notice(failure: Failure, state: State) -> Happening:
    error = {"code": failure.code, "message": failure.message}
    return Happening("poll.failed", {"error": error, "consecutiveFailures": state.failures, "status": state.status})


def cancel(state: State, now: float, behind_back: Failure | None = None) -> Step:
    """An owner who did not ask for this is told why, in `behind_back`."""
    revoked = behind_back is not None and behind_back.code == "access_revoked"
    state = end(state, "cancelled", "access revoked" if revoked else "cancelled", now)
    return Step(state, (failure_notice(behind_back, state),) if behind_back else ())


def require_live(state: State) -> None:
    if state.ended:
        raise Refusal("conflict", f"This watch has ended: it is {state.status}. Start a new one.")


def has_run_out(state: State, now: float) -> bool:
    return not state.ended and now >= state.expires_at


def expire(definition: Definition, state: State, now: float) -> Step:
    data: dict[str, Json] = {"checks": state.checks, "triggers": state.triggers}
    if isinstance(definition.spec, PageSpec):
        data["conditions"] = [
            {"id": condition.id, "holds": bool(mark.holds), "value": mark.value}
            for condition, mark in zip(definition.spec.conditions, state.marks, strict=False)
        ]
    if state.warnings:
        data["warnings"] = list(state.warnings)
    if state.last_error:
        data["lastError"] = {"code": state.last_error.code, "message": state.last_error.message}
    return Step(end(state, "expired", "expired", now), (Happening("poll.expired", data),))


def pause(state: State) -> Step:
    return Step(replace(state, status="paused"))


def resume(definition: Definition, state: State, now: float) -> Step:
    """With a clean slate, or a watch paused for failing would pause again at once. The current slot is served."""
    if state.status == "active":
        return Step(state)
    slot = definition.timetable.slot_at(now)
    return Step(replace(state, status="active", failures=0, failing_since=None, doublings=0, resume_slot=slot))
