"""Check reports: what one check saw, as users read it."""

from wakewhen.conditions.advice import Advice
from wakewhen.conditions.readings import ConditionMemory
from wakewhen.conditions.spec import ConditionSet
from wakewhen.model.errors import Failure
from wakewhen.model.replies import CheckError, CheckReport, ConditionReport, ReportWarning
from wakewhen.model.values import Json
from wakewhen.model.warnings import CheckWarning
from wakewhen.rules.masking import mask_echoes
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
    if outcome.rendered:
        report["rendered"] = True
    if isinstance(outcome, Read):
        _add_readings(report, definition.conditions, outcome, update.state.readings, preview)
    elif definition.conditions.conditions or definition.kind == "page":
        report["conditions"] = _remembered(definition.conditions, outcome, update.state.readings)
    else:
        run = outcome if isinstance(outcome, Ran) else Ran()
        report["emitted"] = update.triggers
        report["logs"] = run.logs
        if run.stop is not None:
            report["stopped"] = run.stop
        if run.samples:
            report["toolResults"] = run.samples
        if preview:
            report["events"] = run.emitted
    return report


def _warnings(outcome: Outcome) -> list[CheckWarning]:
    if isinstance(outcome, Read):
        return outcome.readings.warnings
    return outcome.warnings if isinstance(outcome, Ran) else []


def _add_readings(report: CheckReport, spec: ConditionSet, read: Read, memory: ConditionMemory, preview: bool) -> None:
    advice = read.readings.advice or Advice()
    conditions = []
    for condition, reading, mark in zip(spec.conditions, read.readings.conditions, memory.marks, strict=True):
        extras = {
            "keyedBy": reading.keyed_by,
            "source": reading.source,
            "currency": reading.currency,
            "leftOut": reading.left_out,
        }
        conditions.append(
            {
                **_condition(condition.id, reading.holds, mark.value if reading.skipped else reading.value),
                **{name: value for name, value in extras.items() if value},
                **advice.samples.get(condition.id, {}),
            }
        )
    report["conditions"] = mask_echoes(conditions, read.url)
    report["warnings"] = mask_echoes(report["warnings"], read.url)
    if preview or advice.suggestions:
        report["suggestions"] = mask_echoes(advice.suggestions, read.url)
    if read.readings.report:
        report["report"] = mask_echoes(read.readings.report, read.url)
    if advice.outline:
        report["outline"] = mask_echoes(advice.outline, read.url)


def _remembered(spec: ConditionSet, outcome: Outcome, memory: ConditionMemory) -> list[ConditionReport]:
    ids = [condition.id for condition in spec.conditions]
    if isinstance(outcome, Failed):
        return [_condition(each, None, None) for each in ids]
    return [_condition(each, mark.holds, mark.value) for each, mark in zip(ids, memory.marks_for(spec), strict=True)]


def _condition(name: str, holds: bool | None, value: Json) -> ConditionReport:
    report: ConditionReport = {"id": name, "holds": bool(holds), "value": value}
    if holds is None:
        report["unknown"] = True
    return report


def _warning(warning: CheckWarning) -> ReportWarning:
    reply: ReportWarning = {"code": warning.code, "message": warning.message}
    if warning.id:
        reply["id"] = warning.id
    return reply
