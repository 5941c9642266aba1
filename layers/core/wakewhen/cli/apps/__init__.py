"""The commands for apps, and for finding the tools that a script may call."""

import click

from wakewhen.cli.accounts.confirming import confirm_options, confirmed
from wakewhen.cli.apps import adding, importing, login, search
from wakewhen.cli.apps.view import apps_view
from wakewhen.cli.options import ListByDefault, remote
from wakewhen.cli.output import answer
from wakewhen.client import Client

tools = search.tools


@click.group(cls=ListByDefault, commands=[adding.add, importing.import_apps, login.login, login.logout])
def apps() -> None:
    """List and register the MCP servers that watches call."""


@apps.command("list")
@remote
def list_apps(client: Client) -> None:
    """List the apps."""
    answer(client.apps(), lambda reply: apps_view(*reply["apps"]))


@apps.command()
@click.argument("name")
@click.argument("tool_names", metavar="TOOL...", nargs=-1, required=True)
@click.option("--remove", is_flag=True, help="Take these tools off the list instead.")
@remote
def allow(client: Client, name: str, tool_names: tuple[str, ...], remove: bool) -> None:
    """Mark an app's tools as read-only, so that scripts may call them."""
    listed = next((app["readOnlyTools"] for app in client.apps()["apps"] if app["name"] == name), [])
    others = [tool for tool in listed if tool not in tool_names]
    answer(client.set_read_only_tools(name, others if remove else [*others, *tool_names]), apps_view)


@apps.command()
@click.argument("name")
@confirm_options
@remote
def delete(client: Client, name: str, yes: bool, dry_run: bool) -> None:
    """Remove an app. Monitors that have used it are cancelled."""
    if confirmed(client.delete_app_dry_run(name), yes, dry_run):
        answer(client.delete_app(name), lambda reply: f"The app {reply['deleted']} is removed.")


@apps.command()
@click.argument("name")
@click.argument("reference", metavar="[CREDENTIAL]", required=False)
@click.option("--shared", is_flag=True, help="Go back to the app's shared credential.")
@remote
def credential(client: Client, name: str, reference: str | None, shared: bool) -> None:
    """Use a credential of your own for an app."""
    if bool(reference) == shared:
        raise click.UsageError("Give either a credential's name or URN, or --shared.")
    answer(client.set_app_credential(name, reference), apps_view)
