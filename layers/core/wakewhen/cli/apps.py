"""The commands for apps, and for finding the tools that a script may call."""

import click

from wakewhen.cli.options import Listing, remote
from wakewhen.cli.output import answer, cell, clip, columns
from wakewhen.client import Client
from wakewhen.model.replies import AppSummary, ToolList
from wakewhen.rules.fence import one_line

DESCRIPTION_WIDTH = 400


def _view(*found: AppSummary) -> str:
    return columns(
        found,
        "No apps but the built-in one, web. `wakewhen apps add` registers an MCP server.",
        name="name",
        url="url",
        read_only_tools="readOnlyTools",
        shared_credential="sharedCredential",
        your_credential="credential",
    )


@click.group(cls=Listing)
def apps() -> None:
    """List and register the MCP servers that monitors call."""


@apps.command("list")
@remote
def list_apps(client: Client) -> None:
    """List the apps."""
    answer(client.apps(), lambda reply: _view(*reply["apps"]))


@apps.command()
@click.argument("name")
@click.argument("url")
@click.option("--shared-credential", metavar="URN", help="For users who have no credential of their own.")
@click.option("--read-only", multiple=True, metavar="TOOL", help="A tool that only reads, though it does not say so.")
@remote
def add(client: Client, name: str, url: str, shared_credential: str | None, read_only: tuple[str, ...]) -> None:
    """Register an MCP server as an app, or replace one."""
    answer(client.put_app(name, url, shared_credential, read_only), _view)


@apps.command()
@click.argument("name")
@remote
def delete(client: Client, name: str) -> None:
    """Remove an app. Monitors that have used it are cancelled."""
    answer(client.delete_app(name), lambda reply: f"The app {reply['deleted']} is removed.")


@apps.command()
@click.argument("name")
@click.argument("urn", required=False)
@click.option("--shared", is_flag=True, help="Go back to the app's shared credential.")
@remote
def credential(client: Client, name: str, urn: str | None, shared: bool) -> None:
    """Use a credential of your own for an app."""
    if bool(urn) == shared:
        raise click.UsageError("Give either a credential's URN, or --shared.")
    answer(client.set_app_credential(name, urn), _view)


@click.command()
@click.argument("words", nargs=-1)
@click.option("--limit", type=int, default=20, show_default=True, help="At most this many.")
@remote
def tools(client: Client, words: tuple[str, ...], limit: int) -> None:
    """Find the tools that your scripts may call."""
    answer(client.tools(" ".join(words), limit), _tools_view)


def _tools_view(found: ToolList) -> str:
    blocks = [
        f"{cell(tool['call'])}{'' if tool['readOnly'] else ' (writes)'}\n"
        f"  about: {clip(cell(tool['description']), DESCRIPTION_WIDTH)}\n"
        f"  takes: {one_line(tool['inputSchema'])}"
        for tool in found["tools"]
    ] or ["No tool that you may call matches."]
    if found["more"]:
        blocks.append(f"{found['more']} more match. Add words, or raise --limit.")
    blocks += [f"The app {each['app']} is unavailable: {cell(each['message'])}" for each in found["unavailable"]]
    return "\n\n".join(blocks)
