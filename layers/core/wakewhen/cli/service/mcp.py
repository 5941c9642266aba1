"""The command that gives an agent the service's MCP server over standard input and output."""

import os

import click

from wakewhen.cli.options import service_option
from wakewhen.cli.service.background import ensure_served
from wakewhen.client.connection import Connection
from wakewhen.platforms.local.folder import data_folder
from wakewhen.platforms.local.profile import load_profile


@click.command()
@service_option
def mcp(service: str | None) -> None:
    """Be an MCP server over stdio, with no set-up.

    It relays to the configured service. With none, it starts the local one, which goes on running afterwards.

    \b
    claude mcp add wakewhen -- wakewhen mcp
    """
    import anyio

    from wakewhen.cli.service.relay import Relay

    def find() -> Connection:
        folder = data_folder()
        if not (service or os.environ.get("WAKEWHEN_URL") or load_profile(folder, "remote").url):
            ensure_served(folder)
        return Connection(service)

    anyio.run(Relay(find).run)
