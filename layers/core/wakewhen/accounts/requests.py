"""The requests that manage keys, policies, credentials and apps."""

import base64
import re
from datetime import UTC, datetime
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from wakewhen.accounts.policy import WEB
from wakewhen.model.enums import CredentialType, Role
from wakewhen.model.graphql import GraphQLRequest
from wakewhen.model.headers import Headers, check_header
from wakewhen.model.requests import WHOLE, Expression, Line, Request, Url, Urn, explained, mistake
from wakewhen.net.ports import Secret

AccountName = Annotated[
    str,
    Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9._@+-]{0,127}$"),
    explained("must be up to 128 letters, digits and the signs . _ @ + -, starting with a letter or a digit"),
]
SecretText = Annotated[str, Field(max_length=7000)]

SECRET_FIELDS: dict[CredentialType, tuple[str, ...]] = {
    "bearer": ("token",),
    "basic": ("username", "password"),
    "header": ("header", "value"),
}


def _one_pattern(text: str) -> str:
    if re.search(r"[\s,;]", text):
        raise mistake("must be one name, without spaces or commas. Give each name as an entry of its own")
    return text


def _one_tool(text: str) -> str:
    if "," in text:
        raise mistake("must be one name, without commas. Give each name as an entry of its own")
    return text


def _moment(text: str) -> str:
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise mistake("must be a date or a time, such as 2027-01-31 or 2027-01-31T09:00:00Z") from None
    return moment.replace(tzinfo=moment.tzinfo or UTC).isoformat()


ShortLine = Annotated[Line, Field(max_length=200)]
Patterns = Annotated[list[Annotated[ShortLine, AfterValidator(_one_pattern)]], Field(max_length=200)]
ToolNames = Annotated[list[Annotated[ShortLine, AfterValidator(_one_tool)]], Field(max_length=200)]
Moment = Annotated[ShortLine, AfterValidator(_moment)]


class DryRunQuery(Request):
    dry_run: bool = Field(False, description="Change nothing, and say which watches would end")


class SessionRequest(Request):
    code: ShortLine = Field(description="From a sign-in link")


class Named(Request):
    """The name of an organisation, a user or a client app."""

    name: AccountName


class KeyRequest(Request):
    user: AccountName
    role: Role = "member"
    app: AccountName | None = None
    allow: Patterns | None = None
    tools: Patterns | None = None


class PolicyRequest(Request):
    allow: Patterns = Field(description="An empty list allows nothing. To allow everything, delete the policy.")


class OrganisationRequest(Request):
    allow_monitor_writes: bool


class CredentialUpdate(Request):
    """A replacement. The secret is required, so that nobody can redirect a secret that they do not know."""

    name: Annotated[Line, Field(max_length=80)] | None = None
    url_prefix: Url | None = None
    shared: bool | None = None
    type: CredentialType
    token: SecretText | None = None
    username: SecretText | None = None
    password: SecretText | None = None
    header: str | None = None
    value: SecretText | None = None

    @model_validator(mode="after")
    def _fits_its_type(self) -> Self:
        needed = SECRET_FIELDS[self.type]
        for name in (name for names in SECRET_FIELDS.values() for name in names):
            if (getattr(self, name) is None) == (name in needed):
                raise mistake(f"a {self.type} credential needs {' and '.join(needed)}, and no other secret", name)
        if not any(self._parts()):
            raise mistake("must not be empty", needed[-1])
        if ":" in (self.username or ""):
            raise mistake("must not hold a colon", "username")
        if any(mark in (self.url_prefix or "") for mark in "?#"):
            raise mistake("must be an origin and a path, without a query or fragment", "urlPrefix")
        secret = self.secret("")
        check_header(secret.header, "", "header")
        check_header(secret.header, secret.value, needed[-1])
        return self

    def secret(self, url_prefix: str) -> Secret:
        parts = self._parts()
        if self.type == "basic":
            pair = base64.b64encode(f"{self.username}:{self.password}".encode()).decode()
            return Secret(url_prefix, "Authorization", f"Basic {pair}", (pair, *parts))
        if self.type == "bearer":
            return Secret(url_prefix, "Authorization", f"Bearer {parts[0]}", parts)
        return Secret(url_prefix, self.header or "", parts[0], parts)

    def _parts(self) -> tuple[str, ...]:
        """The secret itself, and then the pieces of it that must also be redacted if a site repeats them."""
        if self.type == "basic":
            # Some services take the key as the user name, with no password.
            return (self.password or self.username or "",)
        value = (self.token or self.value or "").strip()
        # A site may echo just the token of "Token abc…", or just one cookie.
        pieces = [piece.rstrip(";") for word in value.split() for piece in word.split("=", 1)[-1:]]
        return tuple(dict.fromkeys([value, *(piece for piece in pieces if len(piece) >= 12)]))


class CredentialRequest(CredentialUpdate):
    name: Annotated[Line, Field(max_length=80)]
    url_prefix: Url
    shared: bool = False


class AppName(Request):
    name: Annotated[
        str,
        Field(pattern=r"^[A-Za-z][A-Za-z0-9_-]{0,63}$"),
        explained("must be up to 64 letters, digits, - and _, starting with a letter"),
    ]

    @model_validator(mode="after")
    def _is_free(self) -> Self:
        if self.name == WEB:
            raise mistake(f"{WEB} is the built-in app: choose another name", "name")
        return self


class OAuthClientRequest(Request):
    """An OAuth client that was registered by hand, for an app that does not let clients register themselves."""

    issuer: Url
    client_id: Annotated[Line, Field(max_length=2000)]
    client_secret: SecretText | None = None


class AppRequest(Request):
    url: Url
    shared_credential: Urn | None = None
    read_only_tools: ToolNames = Field(default_factory=list)
    oauth_client: OAuthClientRequest | None = None


class ReadOnlyToolsRequest(Request):
    read_only_tools: ToolNames


class AppLoginRequest(Request):
    port: Annotated[int, Field(ge=1, le=65535), WHOLE] | None = Field(
        None, description="Send the browser back to this port on 127.0.0.1, and not to the console"
    )


class AppCallbackRequest(Request):
    callback_url: Annotated[Line, Field(max_length=16_000)] = Field(description="Where the browser was sent back to")


class AppCredentialRequest(Request):
    urn: Urn


class AuditRequest(Request):
    limit: Annotated[int, Field(ge=1, le=1000), WHOLE] = 100
    cursor: Annotated[
        str, Field(pattern=r"^[0-9a-f]{0,40}$"), explained("must be the nextCursor of an earlier reply")
    ] = Field("", description="The last reply's nextCursor")
    user: ShortLine | None = None
    action: ShortLine | None = Field(
        None, description="Such as policy.put, or policy for all its actions; * is a wildcard"
    )
    target: ShortLine | None = Field(None, description="Part of the target, or a monitor's ref")
    outcome: Literal["allowed", "denied"] | None = None
    since: Moment | None = Field(None, description="An ISO date or time, in UTC unless it has an offset")
    until: Moment | None = None

    @property
    def is_filtered(self) -> bool:
        return any((self.user, self.action, self.target, self.outcome))


class WebGetRequest(Request):
    url: Url
    selector: Expression | None = Field(None, description="CSS; gives the list of the matches' texts")
    headers: Headers = Field(default_factory=dict, description="No secrets")
    credentials_node_urn: Urn | None = None
    graphql: GraphQLRequest | None = Field(None, description="Post this query instead; never a mutation")


class SearchRequest(Request):
    q: str = Field("", max_length=200, description="Words to look for in names and descriptions")
    limit: Annotated[int, Field(ge=1, le=200), WHOLE] = 20
