"""Check reports: what one check saw, as users read it."""

from wakewhen.model.errors import Failure
from wakewhen.model.readings import CheckWarning, Failed, Outcome, Readings, Run
from wakewhen.model.replies import CheckError, CheckReport, ConditionReport, ReportWarning
from wakewhen.model.steps import Step
from wakewhen.model.values import Json
from wakewhen.model.watch import Definition, PageSpec


def failure_of(outcome: Outcome) -> Failure | None:
    return outcome.failure if isinstance(outcome, Failed | Run) else None


def error_reply(failure: Failure | None) -> CheckError | None:
    return {"code": failure.code, "message": failure.message} if failure else None


def check_report(definition: Definition, outcome: Outcome, step: Step, preview: bool = False) -> CheckReport:
    failure = failure_of(outcome)
    warnings = outcome.warnings if isinstance(outcome, Readings | Run) else []
    report: CheckReport = {
        "ok": failure is None,
        "fired": step.triggers > 0,
        "error": error_reply(failure),
        "warnings": [_warning(warning) for warning in warnings],
    }
    if isinstance(definition.spec, PageSpec):
        report["conditions"] = _conditions(definition.spec, outcome, step)
    else:
        run = outcome if isinstance(outcome, Run) else Run()
        report["emitted"] = step.triggers
        report["logs"] = run.logs
        if preview:
            report["events"] = run.emitted
    return report


def _conditions(spec: PageSpec, outcome: Outcome, step: Step) -> list[ConditionReport]:
    ids = [condition.id for condition in spec.conditions]
    if isinstance(outcome, Readings):
        return [_condition(i, r.holds, r.value, r.keyed_by) for i, r in zip(ids, outcome.conditions, strict=True)]
    if isinstance(outcome, Failed):
        return [_condition(each, None, None) for each in ids]
    return [_condition(each, mark.holds, mark.value) for each, mark in zip(ids, step.state.marks, strict=True)]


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
