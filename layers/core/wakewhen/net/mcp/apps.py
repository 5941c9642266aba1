"""Connecting to apps, the MCP servers whose tools a monitor calls.

The SDK takes half a second to import, which a page check must not pay. So each method imports what it needs.
"""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import TYPE_CHECKING

from wakewhen.net.addresses import AddressRule
from wakewhen.net.credentials import require_sendable
from wakewhen.net.deadline import Deadline
from wakewhen.net.http.connections import Connections
from wakewhen.net.mcp.ports import AppSession, Command, SignIn
from wakewhen.net.mcp.processes import IDLE_SECONDS, Processes
from wakewhen.net.ports import Secret
from wakewhen.net.targets import target_of

if TYPE_CHECKING:
    from wakewhen.net.mcp.oauth import AppOAuth


class McpApps:
    """`ca_file` is as for RequestsWeb.

    The message of a failed call may quote the app's own reason, with the credential redacted.
    """

    def __init__(self, rule: AddressRule, ca_file: str | None = None, idle_seconds: float = IDLE_SECONDS) -> None:
        self._rule = rule
        self._connections = Connections(rule, ca_file)
        self._processes = Processes(idle_seconds)
        self._modes: dict[str, str] = {}

    @contextmanager
    def connect(self, url: str, access: Secret | SignIn | None, seconds: float) -> Iterator[AppSession]:
        deadline = Deadline(seconds)
        target = target_of(url)
        secret = access if isinstance(access, Secret) else None
        if secret:
            require_sendable(secret, target, self._rule)
        from wakewhen.net.mcp.session import open_session
        from wakewhen.net.mcp.transport import AppTransport

        oauth = self._oauth(url, access) if isinstance(access, SignIn) else None
        transport = AppTransport(self._connections, self._rule, secret, deadline)
        mode = "auto"
        try:
            with open_session(target.url, transport, self._modes.get(url, "auto"), oauth) as session:
                try:
                    yield session
                finally:
                    mode = session.mode
        finally:
            self._modes[url] = mode

    def launch(self, name: str, command: Command, seconds: float) -> AbstractContextManager[AppSession]:
        return self._processes.session(name, command, Deadline(seconds))

    def begin_sign_in(self, url: str, sign_in: SignIn, redirect_uri: str) -> str:
        return self._oauth(url, sign_in).begin(redirect_uri)

    def finish_sign_in(self, url: str, sign_in: SignIn, callback_url: str) -> None:
        self._oauth(url, sign_in).finish(callback_url)

    def sign_out(self, url: str, sign_in: SignIn) -> None:
        self._oauth(url, sign_in).sign_out()

    def close(self) -> None:
        """Close the idle connections, and end the stdio servers."""
        self._connections.close()
        self._processes.close()

    def _oauth(self, url: str, sign_in: SignIn) -> "AppOAuth":
        from wakewhen.net.mcp.oauth import AppOAuth

        return AppOAuth(self._connections, self._rule, target_of(url), sign_in)
