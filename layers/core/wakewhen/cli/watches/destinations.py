"""The commands that store the chat addresses to which a watch can send its events."""

from typing import get_args

import click

from wakewhen.cli.accounts.credentials import read_secret
from wakewhen.cli.options import ListByDefault, remote
from wakewhen.cli.output import answer, columns
from wakewhen.client import Client
from wakewhen.model.enums import ChatService


@click.group(cls=ListByDefault)
def destinations() -> None:
    """Store Slack, Discord, Teams or ntfy addresses, for --notify."""


@destinations.command()
@click.argument("name")
@click.option(
    "--type", "chat", type=click.Choice(get_args(ChatService)), help="The service, if the host does not tell."
)
@remote
def add(client: Client, name: str, chat: ChatService | None) -> None:
    """Store an address. It is a secret, so it is read from a prompt or standard input."""
    stored = client.put_destination(name, read_secret("address").strip(), chat)
    answer(stored, lambda _: f"Stored {name} ({stored['type']}). Use it with --notify {name}.")


@destinations.command("list")
@remote
def list_destinations(client: Client) -> None:
    """List your destinations, without their addresses."""
    empty = "No destinations. `wakewhen destinations add NAME` stores one."
    answer(
        client.destinations(),
        lambda reply: columns(reply["destinations"], empty, name="name", type="type", host="host"),
    )


@destinations.command("delete")
@click.argument("name")
@remote
def delete(client: Client, name: str) -> None:
    """Delete a destination."""
    answer(client.delete_destination(name), lambda _: f"Deleted {name}.")
