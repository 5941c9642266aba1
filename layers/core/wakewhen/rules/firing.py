"""Whether a page's readings fire the watch, and what it remembers of them."""

from typing import NamedTuple

from wakewhen.model.limits import UNKNOWNS_BEFORE_NOTICE
from wakewhen.model.readings import Reading
from wakewhen.model.state import Mark, State
from wakewhen.model.watch import Condition, PageSpec


class Judgement(NamedTuple):
    fires: bool
    streak: int
    marks: list[Mark]
    bodies: dict[int, bytes]
    gone_blind: list[str]
    settled: bool
    """Whether reading the same page again would change nothing, so that the next check may skip it."""


def marks_of(spec: PageSpec, state: State) -> tuple[Mark, ...]:
    return state.marks or (Mark(),) * len(spec.conditions)


def judge(spec: PageSpec, state: State, readings: list[Reading], now: float) -> Judgement:
    rows = list(zip(spec.conditions, marks_of(spec, state), readings, strict=True))
    would_fire = _verdict(spec, [reading.holds for reading in readings]) and _policy_allows(spec, state, rows, now)
    streak = state.streak + 1 if would_fire else 0
    fires = streak >= spec.confirm_checks

    marks, bodies, gone_blind = [], {}, []
    for index, (condition, before, reading) in enumerate(rows):
        mark, body = _remember(condition, before, reading, reported=fires and bool(reading.holds))
        marks.append(mark)
        if body is not None:
            bodies[index] = body
        if before.unknowns < mark.unknowns == UNKNOWNS_BEFORE_NOTICE:
            gone_blind.append(condition.id)

    confirming = would_fire and not fires
    cooling = spec.fire_policy == "cooldown" and _verdict(spec, [mark.holds for mark in marks])
    going_blind = any(0 < mark.unknowns < UNKNOWNS_BEFORE_NOTICE for mark in marks)
    settled = not (confirming or cooling or going_blind)
    return Judgement(fires, streak if confirming else 0, marks, bodies, gone_blind, settled)


def _verdict(spec: PageSpec, holds: list[bool | None]) -> bool:
    return all(holds) if spec.mode == "all" else any(holds)


def _policy_allows(spec: PageSpec, state: State, rows: list[tuple[Condition, Mark, Reading]], now: float) -> bool:
    if spec.fire_policy == "once":
        return True
    if spec.fire_policy == "cooldown":
        # A trigger that lies in the future means that the clock was set back.
        return state.last_triggered_at is None or not 0 <= now - state.last_triggered_at < spec.cooldown_seconds
    new_value_is_news = spec.fire_policy == "every_change"
    return any(
        condition.is_change or mark.memo is None or (new_value_is_news and mark.memo != reading.digest)
        for condition, mark, reading in rows
        if reading.holds
    )


def _remember(condition: Condition, before: Mark, reading: Reading, reported: bool) -> tuple[Mark, bytes | None]:
    memo, holds, body = before.memo, reading.holds, None
    if condition.is_change:
        if baseline := reading.reported if reported else reading.tracked:
            memo, body = baseline.mark, baseline.body
        if reported:
            holds = False
    elif reported:
        memo = reading.digest
    elif holds is False:
        memo = None

    if holds is not None:
        unknowns = 0
    else:
        unknowns = before.unknowns if before.unknowns < 0 else min(before.unknowns + 1, UNKNOWNS_BEFORE_NOTICE)
    return Mark(memo, unknowns, holds, reading.value), body
