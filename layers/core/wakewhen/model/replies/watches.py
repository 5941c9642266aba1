"""Replies about watches."""

from typing import NotRequired

from typing_extensions import TypedDict

from wakewhen.model.enums import Kind, Status
from wakewhen.model.replies.checks import CheckError, CheckReport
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
    expiresAt: str
    pageUrl: NotRequired[str]
    firstCheck: NotRequired[CheckReport]
    webhookSecret: NotRequired[str]


class WatchSummary(TypedDict):
    jobId: str
    ref: str
    kind: Kind
    name: str
    user: str
    status: Status
    reason: str | None
    pageUrl: str | None
    intervalSeconds: int
    checks: int
    triggers: int
    lastSeq: int
    consecutiveFailures: int
    lastError: CheckError | None
    webhookError: str | None
    warnings: list[WarningCode]
    toolsUsed: list[str]
    createdAt: str
    lastCheckedAt: str | None
    nextCheckAt: str | None
    overdue: bool
    expiresAt: str


class WatchList(TypedDict):
    watches: list[WatchSummary]
    nextCursor: str | None


class Stopped(TypedDict):
    jobId: str
    status: Status
