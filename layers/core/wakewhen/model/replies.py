"""The JSON that users receive. These types are also the OpenAPI document's schemas and the client's results."""

from typing import Literal, NotRequired, TypeAlias

from typing_extensions import TypedDict

from wakewhen.model.access import CredentialType, Role
from wakewhen.model.errors import FailureCode, RefusalCode
from wakewhen.model.readings import WarningCode
from wakewhen.model.state import Status
from wakewhen.model.values import Json
from wakewhen.model.watch import Kind

EventKind: TypeAlias = Literal["poll.triggered", "poll.failed", "poll.expired"]


class RefusalDetail(TypedDict):
    code: RefusalCode
    message: str
    field: NotRequired[str]


class RefusalReply(TypedDict):
    error: RefusalDetail


class RunLink(TypedDict):
    triggerKind: Literal["INTEGRATION"]
    parentRunId: str | None


class Event(TypedDict):
    id: str
    seq: int
    kind: EventKind
    time: str
    jobId: str
    name: str
    note: str | None
    run: RunLink
    untrusted: bool
    data: Json


class PushedEvent(Event):
    org: str
    user: str
    app: str | None
    prompt: str


class Waited(TypedDict):
    events: list[Event]
    cursor: int
    status: Status
    """`active` or `paused` until the reply that holds the last event."""
    reason: str | None
    missed: NotRequired[int]


class Ending(TypedDict):
    status: Status
    reason: str | None


class WaitedMany(TypedDict):
    events: list[Event]
    after: dict[str, int]
    """Every watch's cursor: pass it back as it is."""
    ended: dict[str, Ending]
    missed: NotRequired[int]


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


class KeySummary(TypedDict):
    id: str
    user: str
    role: Role
    app: str | None
    allow: list[str] | None
    tools: list[str] | None
    createdAt: str


class IssuedKey(KeySummary):
    key: str


class KeyList(TypedDict):
    keys: list[KeySummary]


class Deleted(TypedDict):
    deleted: str


class Policy(TypedDict):
    layer: Literal["org", "user", "app"]
    name: str | None
    allow: list[str] | None


class PolicyList(TypedDict):
    policies: list[Policy]


class Quotas(TypedDict):
    maxWatches: int
    maxMonitors: int
    maxDailyToolCalls: int


class OrganisationSummary(TypedDict):
    name: str
    allowMonitorWrites: bool
    quotas: Quotas


class Permission(TypedDict):
    tool: str
    allowed: bool
    why: str


class Identity(TypedDict):
    org: OrganisationSummary
    key: KeySummary
    policies: dict[str, list[str]]
    tools: list[Permission]
    minIntervalSeconds: int


class CredentialSummary(TypedDict):
    urn: str
    name: str
    user: str
    type: CredentialType
    urlPrefix: str
    shared: bool
    updatedAt: str


class CredentialList(TypedDict):
    credentials: list[CredentialSummary]


class AppSummary(TypedDict):
    name: str
    url: str
    sharedCredential: str | None
    readOnlyTools: list[str]
    credential: str | None
    """The caller's own credential for it."""


class AppList(TypedDict):
    apps: list[AppSummary]


class ToolSummary(TypedDict):
    app: str
    name: str
    call: str
    """How a script spells it, such as `tools.tracker["list-issues"]`."""
    description: str
    readOnly: bool
    inputSchema: Json
    outputSchema: NotRequired[Json]


class AppProblem(TypedDict):
    app: str
    message: str


class ToolList(TypedDict):
    tools: list[ToolSummary]
    more: int
    """How many further tools matched."""
    unavailable: list[AppProblem]


class AuditRecord(TypedDict):
    time: str
    action: str
    user: str
    keyId: str
    app: str | None
    target: str | None
    monitor: str | None
    """The monitor that made the call, if one did."""
    outcome: Literal["allowed", "denied"]
    detail: str | None


class AuditPage(TypedDict):
    records: list[AuditRecord]
    nextCursor: str | None


class Health(TypedDict):
    status: Literal["ok"]
    version: str
