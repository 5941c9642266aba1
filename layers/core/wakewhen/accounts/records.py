"""Organisations, keys, policies, credentials and apps, as stored."""

from typing import Literal, TypeAlias

from msgspec import Struct

from wakewhen.model.enums import CredentialType, Role
from wakewhen.model.replies import ClientSummary

Layer: TypeAlias = Literal["organisation", "user", "client app", "key"]


class Owner(Struct, frozen=True, omit_defaults=True):
    """Who started a watch, and with which key."""

    org: str
    user: str
    key_id: str
    app: str | None = None


class Organisation(Struct, frozen=True, omit_defaults=True):
    """An organisation's settings. Where a quota is None, the service's default applies."""

    name: str
    allow_monitor_writes: bool = False
    max_watches: int | None = None
    max_monitors: int | None = None
    max_daily_tool_calls: int | None = None


class ClientApp(Struct, frozen=True, omit_defaults=True):
    """An OAuth client, as the console shows it."""

    client_id: str
    name: str
    """The client chose this itself."""
    published_by: str | None = None
    """The host that serves the client's metadata document, if it has one."""

    def summary(self) -> ClientSummary:
        return {"id": self.client_id, "name": self.name, "publishedBy": self.published_by}


class Grant(Struct, frozen=True):
    """The extra fields of a key that was made by an OAuth sign-in."""

    client: ClientApp
    approved_by: str
    """The id of the key that approved it. The grant ends with that key."""
    scopes: tuple[str, ...]
    """As the client asked for them. They limit nothing: policies do."""


class Key(Struct, frozen=True, omit_defaults=True):
    owner: Owner
    role: Role
    secret_hash: str
    created_at: float
    allow: tuple[str, ...] | None = None
    tools: tuple[str, ...] | None = None
    grant: Grant | None = None


class Bearer(Owner, frozen=True):
    """The key to which a secret or a token was issued."""

    key_hash: str | None = None
    """For a token, the key's secret hash when the token was issued. Rotating the key ends the token."""

    @classmethod
    def of(cls, key: Key) -> "Bearer":
        return cls(key.owner.org, key.owner.user, key.owner.key_id, key.owner.app, key.secret_hash)


class Caller(Struct, frozen=True):
    """A key with its organisation and policies, as read for one request or one call."""

    key: Key
    organisation: Organisation
    chain: dict[Layer, tuple[str, ...]]
    """The allow-lists of the layers that have one."""

    @property
    def owner(self) -> Owner:
        return self.key.owner

    @property
    def is_admin(self) -> bool:
        return self.key.role == "admin"


class Credential(Struct, frozen=True):
    urn: str
    name: str
    user: str
    type: CredentialType
    url_prefix: str
    shared: bool
    sealed: bytes
    updated_at: float

    def is_usable_by(self, user: Owner) -> bool:
        return self.shared or self.user == user.user


class App(Struct, frozen=True, omit_defaults=True):
    name: str
    url: str
    """Empty for a stdio server."""
    shared_credential: str | None = None
    read_only_tools: tuple[str, ...] = ()
    program: str | None = None
    """The name of a stdio server's program. It is only displayed: `sealed_command` is what runs."""
    sealed_command: bytes | None = None
    sealed_oauth_client: bytes | None = None
