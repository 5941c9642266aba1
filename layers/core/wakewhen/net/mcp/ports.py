"""What use cases ask of apps. Importing this loads no MCP library."""

from collections.abc import Mapping
from contextlib import AbstractContextManager
from typing import NamedTuple, Protocol

from msgspec import Struct

from wakewhen.model.values import Json
from wakewhen.net.ports import Secret


class AppTool(Struct, frozen=True):
    name: str
    description: str
    input_schema: Json
    read_only: bool
    output_schema: Json = None


class Command(Struct, frozen=True):
    """How to start a stdio server."""

    arguments: tuple[str, ...]
    """The program comes first."""
    environment: tuple[tuple[str, str], ...]
    folder: str

    def __repr__(self) -> str:
        return f"Command({self.arguments[0]!r})"


class OAuthClient(Struct, frozen=True):
    """A client that an admin registered by hand with an app's authorization server."""

    issuer: str
    client_id: str
    client_secret: str | None = None

    def __repr__(self) -> str:
        return f"OAuthClient({self.client_id!r})"


class TokenStore(Protocol):
    """Secret values by name, shared by all of the service's processes."""

    def get(self, name: str) -> str | None: ...

    def compare_and_set(self, name: str, expected: str | None, value: str | None, seconds: int | None) -> bool:
        """Store `value` if `get` would return `expected`, and return whether it did. None deletes."""


class SignIn(NamedTuple):
    """One person's OAuth access to an app."""

    user: str
    tokens: TokenStore
    client: OAuthClient | None = None


class AppSession(Protocol):
    """Raises CheckFailed on any failure, an error result included; its code is `rate_limited` for a rate limit."""

    def tools(self) -> list[AppTool]: ...

    def call(self, tool: str, arguments: Mapping[str, Json]) -> bytes:
        """The JSON of what the script receives, with secrets redacted."""


class Apps(Protocol):
    """Every method raises CheckFailed, and every request keeps the address rule."""

    def connect(self, url: str, access: Secret | SignIn | None, seconds: float) -> AbstractContextManager[AppSession]:
        """A session with a remote server, which ends within `seconds`."""

    def launch(self, name: str, command: Command, seconds: float) -> AbstractContextManager[AppSession]:
        """A session with a stdio server. Sessions with the same name and command share one process."""

    def begin_sign_in(self, url: str, sign_in: SignIn, redirect_uri: str) -> str:
        """Return the address at which the person approves. `redirect_uri` has `{issuer_hash}` in its path."""

    def finish_sign_in(self, url: str, sign_in: SignIn, callback_url: str) -> None:
        """Exchange the code in the address to which the person was sent back, and store the tokens."""

    def sign_out(self, url: str, sign_in: SignIn) -> None:
        """Delete the tokens, and ask the authorization server to revoke them."""
