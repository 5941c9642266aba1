"""Check reports."""

from typing import NotRequired

from typing_extensions import TypedDict

from wakewhen.model.errors import FailureCode
from wakewhen.model.values import Json
from wakewhen.model.warnings import WarningCode


class CheckError(TypedDict):
    code: FailureCode
    message: NotRequired[str]


class ReportWarning(TypedDict):
    code: WarningCode
    message: str
    id: NotRequired[str]


class ConditionReport(TypedDict):
    id: str
    holds: bool
    value: Json
    unknown: NotRequired[bool]
    keyedBy: NotRequired[str]


class CheckReport(TypedDict):
    ok: bool
    fired: bool
    error: CheckError | None
    warnings: list[ReportWarning]
    conditions: NotRequired[list[ConditionReport]]
    emitted: NotRequired[int]
    logs: NotRequired[list[str]]
    events: NotRequired[list[Json]]
    """In a script's preview, the data that it would emit."""
