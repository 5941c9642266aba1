"""The command that offers the user's own MCP servers as apps."""

import os
import re
import shlex

import click

from wakewhen.cli.accounts.confirming import asks
from wakewhen.cli.apps.adding import command_apps, define_command, org_option
from wakewhen.cli.apps.configs import Configured, Server, configured_servers
from wakewhen.cli.apps.view import apps_view
from wakewhen.cli.options import remote
from wakewhen.cli.output import answer, cell, note
from wakewhen.client import Client
from wakewhen.model.errors import Refusal
from wakewhen.model.replies import AppSummary
from wakewhen.rules.masking import mask_url


@click.command("import")
@click.argument("names", metavar="[NAME]...", nargs=-1)
@click.option("--yes", "-y", is_flag=True, help="Import them without asking.")
@org_option
@remote
def import_apps(client: Client, names: tuple[str, ...], yes: bool, org: str) -> None:
    """Import MCP servers from .mcp.json, Claude Code and Cursor.

    It asks about each one, or only those that you name. An app that exists is left alone.
    """
    problems: list[str] = []
    found = configured_servers(problems)
    for problem in dict.fromkeys(problems):
        note(problem)
    if missing := set(names) - {each.name for each in found}:
        raise ValueError(f"No settings file has a server called {', '.join(sorted(missing))}.")
    taken = {app["name"] for app in client.apps()["apps"]}
    imported: list[AppSummary] = []
    for configured in (each for each in found if not names or each.name in names):
        name = re.sub(r"[^A-Za-z0-9_-]+", "_", configured.name).lstrip("0123456789_-")[:64]
        try:
            if name in taken:
                raise ValueError("an app has this name already")
            server = configured.server()
            note(_offer(name, configured, server))
            if yes or asks("Import it?"):
                imported.append(_register(client, org, name, server))
                taken.add(name)
        except (ValueError, Refusal) as error:
            note(cell(f"{configured.name} is skipped: {str(error).rstrip('.')}."))
    nothing = "Nothing was imported." if found else "No MCP server is set up here for Claude Code or Cursor."
    answer({"apps": imported}, lambda _: apps_view(*imported) if imported else nothing)


def _offer(name: str, configured: Configured, server: Server) -> str:
    """Show the entry as it is written, so that the values of its variables stay off the screen."""
    entry = configured.entry
    runs = shlex.join([entry["command"], *(entry.get("args") or [])]) if server.command else mask_url(entry["url"])
    secrets = f", with {', '.join(given)}" if (given := [*server.env, *server.headers]) else ""
    return cell(f"{name}, from {configured.file}: {runs}{secrets}")


def _register(client: Client, org: str, name: str, server: Server) -> AppSummary:
    if server.command:
        environment = {variable: str(value) for variable, value in server.env.items()}
        with command_apps(client.connection.url, org) as apps:
            command = define_command([server.command, *server.args], environment, os.path.abspath(server.cwd or "."))
            return apps.put(name, command, ())
    url = server.url or ""
    if not server.headers:
        return client.put_app(name, url)
    # Whatever can be refused comes before the app is registered, so that a refusal leaves nothing behind.
    client.put_app_dry_run(name, url)
    ((header, value),) = server.headers.items()
    secret = {"type": "header", "header": header, "value": value}
    credential = client.create_credential({"name": name, "urlPrefix": url.partition("?")[0], **secret})
    client.put_app(name, url)
    return client.set_app_credential(name, credential["urn"])
