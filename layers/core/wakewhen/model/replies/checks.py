"""Check reports."""

from typing import Literal, NotRequired, TypeAlias

from typing_extensions import TypedDict

from wakewhen.model.errors import FailureCode
from wakewhen.model.replies.suggestions import ConditionSample, Outline, Suggestion
from wakewhen.model.values import Json
from wakewhen.model.warnings import WarningCode

LeftOutReason: TypeAlias = Literal["navigation", "footer", "sidebar", "consent", "dates", "varying"]


class CheckError(TypedDict):
    code: FailureCode
    message: NotRequired[str]


class ReportWarning(TypedDict):
    code: WarningCode
    message: str
    id: NotRequired[str]


class LeftOut(TypedDict):
    """One kind of text that `content_changed` ignores."""

    reason: LeftOutReason
    lines: int
    text: str
    """The start of that text."""


class ConditionReport(ConditionSample, TypedDict):
    id: str
    holds: bool
    value: Json
    unknown: NotRequired[bool]
    keyedBy: NotRequired[str]
    source: NotRequired[str]
    """Where a product's field was read."""
    currency: NotRequired[str]
    leftOut: NotRequired[list[LeftOut]]


class CheckReport(TypedDict):
    ok: bool
    fired: bool
    error: CheckError | None
    warnings: list[ReportWarning]
    conditions: NotRequired[list[ConditionReport]]
    rendered: NotRequired[bool]
    emitted: NotRequired[int]
    logs: NotRequired[list[str]]
    stopped: NotRequired[str]
    """What the script gave `stop`, if it called it."""
    events: NotRequired[list[Json]]
    """In a script's preview, the data that it would emit."""
    toolResults: NotRequired[dict[str, Json]]
    """The start of each tool's first result, as the script received it."""
    report: NotRequired[dict[str, Json]]
    """The values that the watch's `report` names."""
    suggestions: NotRequired[list[Suggestion]]
    outline: NotRequired[Outline]
