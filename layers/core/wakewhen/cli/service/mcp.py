"""The command that gives an agent the service's MCP server over standard input and output."""

import click

from wakewhen.cli.background import ensure_served, uses_local_service
from wakewhen.cli.options import service_option
from wakewhen.client.connection import Connection
from wakewhen.platforms.local.folder import data_folder


@click.command()
@service_option
def mcp(service: str | None) -> None:
    """Run an MCP server over stdio, with no set-up.

    It relays to the configured service. With none, it starts the local one, which goes on running afterwards.

    \b
    codex mcp add wakewhen -- wakewhen mcp
    """
    import anyio

    from wakewhen.cli.service.relay import Relay

    def find() -> Connection:
        if not service and uses_local_service():
            ensure_served(data_folder())
        return Connection(service)

    anyio.run(Relay(find).run)
