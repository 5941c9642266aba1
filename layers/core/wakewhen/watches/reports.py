"""Check reports: what one check saw, as users read it."""

from wakewhen.conditions.readings import ConditionMemory
from wakewhen.conditions.spec import ConditionSet
from wakewhen.model.errors import Failure
from wakewhen.model.replies import CheckError, CheckReport, ConditionReport, ReportWarning
from wakewhen.model.values import Json
from wakewhen.model.warnings import CheckWarning
from wakewhen.sources.outcomes import Failed, Outcome, Ran, Read, failure_of
from wakewhen.watches.definition import Definition
from wakewhen.watches.update import Update


def error_reply(failure: Failure | None) -> CheckError | None:
    return {"code": failure.code, "message": failure.message} if failure else None


def check_report(definition: Definition, outcome: Outcome, update: Update, preview: bool = False) -> CheckReport:
    failure = failure_of(outcome)
    report: CheckReport = {
        "ok": failure is None,
        "fired": update.triggers > 0,
        "error": error_reply(failure),
        "warnings": [_warning(warning) for warning in _warnings(outcome)],
    }
    if definition.conditions.conditions:
        report["conditions"] = _conditions(definition.conditions, outcome, update.state.readings)
    else:
        run = outcome if isinstance(outcome, Ran) else Ran()
        report["emitted"] = update.triggers
        report["logs"] = run.logs
        if preview:
            report["events"] = run.emitted
    return report


def _warnings(outcome: Outcome) -> list[CheckWarning]:
    if isinstance(outcome, Read):
        return outcome.readings.warnings
    return outcome.warnings if isinstance(outcome, Ran) else []


def _conditions(spec: ConditionSet, outcome: Outcome, memory: ConditionMemory) -> list[ConditionReport]:
    ids = [condition.id for condition in spec.conditions]
    if isinstance(outcome, Read):
        readings = zip(ids, outcome.readings.conditions, strict=True)
        return [_condition(each, reading.holds, reading.value, reading.keyed_by) for each, reading in readings]
    if isinstance(outcome, Failed):
        return [_condition(each, None, None) for each in ids]
    return [_condition(each, mark.holds, mark.value) for each, mark in zip(ids, memory.marks, strict=True)]


def _condition(name: str, holds: bool | None, value: Json, keyed_by: str | None = None) -> ConditionReport:
    report: ConditionReport = {"id": name, "holds": bool(holds), "value": value}
    if holds is None:
        report["unknown"] = True
    if keyed_by:
        report["keyedBy"] = keyed_by
    return report


def _warning(warning: CheckWarning) -> ReportWarning:
    reply: ReportWarning = {"code": warning.code, "message": warning.message}
    if warning.id:
        reply["id"] = warning.id
    return reply
