"""Connecting to apps, the remote MCP servers whose tools a monitor calls."""

from collections.abc import Iterator
from contextlib import contextmanager

from wakewhen.net.addresses import AddressRule
from wakewhen.net.credentials import require_carriage
from wakewhen.net.deadline import Deadline
from wakewhen.net.http.connections import Connections
from wakewhen.net.ports import AppSession, Secret
from wakewhen.net.targets import target_of


class McpApps:
    """`ca_file` is as for RequestsWeb.

    The message of a failed call may quote the app's own reason, with the credential blanked.
    """

    def __init__(self, rule: AddressRule, ca_file: str | None = None) -> None:
        self._rule = rule
        self._connections = Connections(rule, ca_file)
        self._modes: dict[str, str] = {}

    @contextmanager
    def connect(self, url: str, secret: Secret | None, seconds: float) -> Iterator[AppSession]:
        deadline = Deadline(seconds)
        target = target_of(url)
        if secret:
            require_carriage(secret, target, self._rule)
        # The SDK takes half a second to import, which a page check must not pay.
        from wakewhen.net.mcp.session import open_session
        from wakewhen.net.mcp.transport import AppTransport

        transport = AppTransport(self._connections, self._rule, secret, deadline)
        mode = "auto"
        try:
            with open_session(target.url, transport, self._modes.get(url, "auto")) as session:
                try:
                    yield session
                finally:
                    mode = session.mode
        finally:
            self._modes[url] = mode

    def close(self) -> None:
        """Close the idle connections."""
        self._connections.close()
