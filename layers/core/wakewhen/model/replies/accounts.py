"""Replies about keys, policies, credentials, apps and the audit log."""

from typing import Literal, NotRequired

from typing_extensions import TypedDict

from wakewhen.model.enums import CredentialType, Kind, Role
from wakewhen.model.values import Json


class ClientSummary(TypedDict):
    id: str
    name: str
    """The client chose this itself."""
    publishedBy: str | None
    """The host that serves the client's metadata document, if it has one."""


class KeySummary(TypedDict):
    id: str
    user: str
    role: Role
    app: str | None
    allow: list[str] | None
    tools: list[str] | None
    createdAt: str
    client: NotRequired[ClientSummary]
    """Present if this is the grant of a client that signed in by OAuth."""


class IssuedKey(KeySummary):
    key: str


class KeyList(TypedDict):
    keys: list[KeySummary]


class GrantList(TypedDict):
    grants: list[KeySummary]


class AuthorizationSummary(TypedDict):
    client: ClientSummary
    app: str
    """The client app under whose policy the grant will act."""
    redirectUri: str
    user: str


class AuthorizationAnswer(TypedDict):
    redirectUrl: str


class SignInLink(TypedDict):
    url: str
    expiresAt: str


class ConsoleSession(TypedDict):
    key: str
    expiresAt: str


class EndedWatch(TypedDict):
    ref: str
    kind: Kind
    name: str
    user: str
    why: str


class Impact(TypedDict):
    """The reply to a dry run."""

    dryRun: Literal[True]
    ends: list[EndedWatch]
    losses: list[str]
    """What else the change would drop. If this or `ends` has anything, ask before making it."""
    warnings: list[str]


class Policy(TypedDict):
    layer: Literal["org", "user", "app"]
    name: str | None
    allow: list[str] | None
    warnings: NotRequired[list[str]]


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
    url: str | None
    command: str | None
    """The program of a stdio server, which has no URL."""
    sharedCredential: str | None
    readOnlyTools: list[str]
    credential: str | None
    """The caller's own credential for it."""
    signedIn: bool
    """Whether the caller has signed in to it by OAuth."""


class AppLogin(TypedDict):
    url: str
    """The app's sign-in page, to be opened in a browser."""


class AppList(TypedDict):
    apps: list[AppSummary]


class ToolSummary(TypedDict):
    app: str
    name: str
    call: str
    """How a script calls it, such as `tools.tracker["list-issues"]`."""
    description: str
    readOnly: bool
    inputSchema: Json
    outputSchema: NotRequired[Json]
    sampleResult: NotRequired[Json]
    """The start of a result that the tool gave the caller in a recent preview or first run."""
    resultNote: NotRequired[str]


class UnmarkedTools(TypedDict):
    app: str
    tools: list[str]
    remedy: str


class AppProblem(TypedDict):
    app: str
    message: str


class ToolList(TypedDict):
    tools: list[ToolSummary]
    more: int
    """How many further tools matched."""
    notReadOnly: list[UnmarkedTools]
    """Matching tools that scripts may not call, because they may write."""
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
    """Why it was denied, or what a setting was changed to."""


class AuditPage(TypedDict):
    records: list[AuditRecord]
    nextCursor: str | None
