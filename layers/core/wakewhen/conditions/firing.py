"""Decides whether a check's readings fire the watch, and what the watch remembers of them."""

from typing import NamedTuple

from msgspec.structs import replace

from wakewhen.conditions.catalogue import ORDER_OPS
from wakewhen.conditions.readings import ConditionMemory, Mark, Reading, Readings
from wakewhen.conditions.spec import Condition, ConditionSet
from wakewhen.conditions.triggers.data import trigger_data
from wakewhen.model.errors import Failure
from wakewhen.model.limits import UNKNOWNS_BEFORE_NOTICE
from wakewhen.model.values import Json
from wakewhen.rules.masking import mask_echoes, mask_url


class Verdict(NamedTuple):
    trigger: Json
    """The trigger's data, or None if the watch does not fire."""
    final: bool
    """Whether this trigger ends the watch."""
    failure: Failure | None
    """What to tell the owner, if the page or its values have now been missing for too long."""
    memory: ConditionMemory
    baselines: dict[str, bytes]
    """New baseline bodies, by condition id."""
    settled: bool
    """Whether reading the same content again would change nothing, so that the next check may skip it."""


def judge(
    spec: ConditionSet,
    memory: ConditionMemory,
    found: Readings,
    url: str,
    check_number: int,
    last_triggered_at: float | None,
    now: float,
) -> Verdict:
    """Decide whether the readings fire the watch, and return that with the memory and baselines to store."""
    rows = list(zip(spec.conditions, memory.marks_for(spec), found.conditions, strict=True))
    satisfied = _satisfied(spec, [reading.holds for reading in found.conditions])
    would_fire = satisfied and _policy_allows(spec, rows, last_triggered_at, now)
    streak = memory.streak + 1 if would_fire else 0
    fires = streak >= spec.confirm_checks
    final = fires and spec.fire_policy == "once"

    marks, baselines, lost = [], {}, []
    for condition, before, reading in rows:
        mark, body = _remember(condition, before, reading, reported=fires and bool(reading.holds))
        if body is not None and not final:
            mark, baselines[condition.id] = replace(mark, generation=check_number), body
        if found.stand_in and reading.holds is None:
            # A stand-in is counted below, and not as a missing value.
            mark = replace(mark, unknowns=min(before.unknowns, 0))
        marks.append(mark)
        if before.unknowns < mark.unknowns == UNKNOWNS_BEFORE_NOTICE:
            lost.append(condition.id)

    blocked = found.stand_in and any(reading.holds is None for reading in found.conditions)
    stand_ins = min(memory.stand_ins + 1, UNKNOWNS_BEFORE_NOTICE) if blocked else 0
    failure = _values_lost(lost) if lost else None
    if memory.stand_ins < stand_ins == UNKNOWNS_BEFORE_NOTICE:
        failure = Failure("blocked", f"{found.stand_in} This has lasted {stand_ins} checks. The watch goes on.")

    confirming = would_fire and not fires
    cooling = spec.fire_policy == "cooldown" and _satisfied(spec, [mark.holds for mark in marks])
    counting = any(0 < count < UNKNOWNS_BEFORE_NOTICE for count in (stand_ins, *(mark.unknowns for mark in marks)))
    needs_full_report = (
        found.warnings or found.report or any(_needs_full_report(reading, memory) for reading in found.conditions)
    )
    passed_over = memory.passed_over + any(reading.passed_over for reading in found.conditions)
    memory = ConditionMemory(tuple(marks), not needs_full_report, streak if confirming else 0, passed_over, stand_ins)
    final_url = found.final_url and mask_url(found.final_url)
    return Verdict(
        trigger=mask_echoes(trigger_data(mask_url(url), rows, found.report, final_url), url) if fires else None,
        final=final,
        failure=failure and replace(failure, message=mask_echoes(failure.message, url)),
        memory=memory.with_values(mask_echoes([mark.value for mark in marks], url)),
        baselines=baselines,
        settled=not (confirming or cooling or counting or any(reading.unsettled for reading in found.conditions)),
    )


def _needs_full_report(reading: Reading, before: ConditionMemory) -> bool:
    """Whether a report of this reading holds more than a mark keeps, and so cannot be rebuilt from the mark."""
    if reading.skipped:
        return not before.reportable
    return bool(reading.keyed_by or reading.source or reading.currency or reading.left_out)


def _values_lost(ids: list[str]) -> Failure:
    message = (
        f"{', '.join(ids)} had a value, and has had none for {UNKNOWNS_BEFORE_NOTICE} checks. "
        "The site may be down or redesigned: preview it, and edit the watch if needed. The watch goes on."
    )
    return Failure("no_match", message)


def _satisfied(spec: ConditionSet, holds: list[bool | None]) -> bool:
    return all(holds) if spec.mode == "all" else any(holds)


def _policy_allows(
    spec: ConditionSet, rows: list[tuple[Condition, Mark, Reading]], last_triggered_at: float | None, now: float
) -> bool:
    if spec.fire_policy == "once":
        return True
    if spec.fire_policy == "cooldown":
        # A trigger that lies in the future means that the clock was set back.
        return last_triggered_at is None or not 0 <= now - last_triggered_at < spec.cooldown_seconds
    new_value_is_news = spec.fire_policy == "every_change"
    return any(
        condition.is_change or mark.memo is None or (new_value_is_news and mark.memo != reading.digest)
        for condition, mark, reading in rows
        if reading.holds
    )


def _remember(condition: Condition, before: Mark, reading: Reading, reported: bool) -> tuple[Mark, bytes | None]:
    """Return the condition's new mark, and its new baseline body if it has one."""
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
    value = before.value if reading.skipped else reading.value
    currency = before.currency or (reading.currency if condition.op in ORDER_OPS else None)
    return Mark(memo, unknowns, holds, value, before.generation, currency), body
