"""Organisations, keys, policies, credentials and apps, as stored."""

from typing import Literal, TypeAlias

from msgspec import Struct

from wakewhen.model.enums import CredentialType, Role

Layer: TypeAlias = Literal["organisation", "user", "client app", "key"]


class Owner(Struct, frozen=True, omit_defaults=True):
    """Who started a watch, and with which key."""

    org: str
    user: str
    key_id: str
    app: str | None = None


class Organisation(Struct, frozen=True, omit_defaults=True):
    """A quota that is None is the service's own."""

    name: str
    allow_monitor_writes: bool = False
    max_watches: int | None = None
    max_monitors: int | None = None
    max_daily_tool_calls: int | None = None


class Key(Struct, frozen=True, omit_defaults=True):
    owner: Owner
    role: Role
    secret_hash: str
    created_at: float
    allow: tuple[str, ...] | None = None
    tools: tuple[str, ...] | None = None


class Caller(Struct, frozen=True):
    """A key with all that bears on it, as read for one request or one call."""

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
    shared_credential: str | None = None
    read_only_tools: tuple[str, ...] = ()
