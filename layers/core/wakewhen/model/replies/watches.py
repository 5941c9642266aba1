"""Replies about watches."""

from typing import NotRequired

from typing_extensions import TypedDict

from wakewhen.model.enums import Kind, SourceType, Status
from wakewhen.model.replies.checks import CheckError, CheckReport, ConditionReport
from wakewhen.model.values import Json
from wakewhen.model.warnings import WarningCode


class WaitCommands(TypedDict):
    curl: str
    wget: str
    powershell: str


class Started(TypedDict):
    jobId: str
    ref: str
    monitor: str
    url: str
    wait: WaitCommands
    status: Status
    intervalSeconds: int
    """The real interval. It is longer than was asked for if the watch is slowed to fit the quota of tool calls."""
    expiresAt: str
    pageUrl: NotRequired[str]
    firstCheck: NotRequired[CheckReport]
    webhookSecret: NotRequired[str]
    postUrl: NotRequired[str]
    signingSecret: NotRequired[str]
    """For a channel that requires a signature, if the request gave no secret."""


class Posted(TypedDict):
    fired: bool
    duplicate: bool


class LatestReading(ConditionReport):
    description: str
    """The condition in plain words."""


class WatchSummary(TypedDict):
    jobId: str
    ref: str
    kind: Kind
    source: SourceType
    name: str
    user: str
    status: Status
    reason: str | None
    pageUrl: str | None
    intervalSeconds: int
    """With a cron schedule, its shortest gap. It is 0 for a channel."""
    checks: int
    triggers: int
    passedOver: int
    """How many changes of the page's text were set aside as noise."""
    lastSeq: int
    consecutiveFailures: int
    lastError: CheckError | None
    webhookError: str | None
    warnings: list[WarningCode]
    toolsUsed: list[str]
    createdAt: str
    lastCheckedAt: str | None
    nextCheckAt: str | None
    lastTriggeredAt: str | None
    overdue: bool
    lateSeconds: int
    expiresAt: str


class WatchDetail(WatchSummary):
    """A watch's summary. Only its owner is given `definition`, `readings` and `quiet`."""

    definition: NotRequired[dict[str, Json]]
    """The start request that would make this watch, without secrets."""
    readings: NotRequired[list[LatestReading]]
    quiet: NotRequired[str]
    """Why the watch is not firing, in plain words."""


class Edited(CheckReport):
    webhookSecret: NotRequired[str]  # noqa: N815
    """Given once, if the edit added a webhook."""


class HistoryRow(TypedDict):
    time: str
    values: dict[str, Json]


class History(TypedDict):
    readings: list[HistoryRow]


class WatchList(TypedDict):
    watches: list[WatchSummary]
    nextCursor: str | None


class Stopped(TypedDict):
    jobId: str
    status: Status
