"""Replies about keys, policies, credentials, apps and the audit log."""

from typing import Literal, NotRequired

from typing_extensions import TypedDict

from wakewhen.model.enums import CredentialType, Role
from wakewhen.model.values import Json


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


class UsableCredential(TypedDict):
    name: str
    urn: str
    urlPrefix: str
    shared: bool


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
