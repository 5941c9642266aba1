"""The command that registers an app: a remote server through the API, or a local command in the data folder."""

import os
import re
import shutil
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

from wakewhen.cli.accounts.confirming import confirm_options, confirmed
from wakewhen.cli.accounts.credentials import read_secret
from wakewhen.cli.apps.view import apps_view
from wakewhen.cli.options import Decorator, json_option, service_option
from wakewhen.cli.output import answer, note
from wakewhen.cli.service.serve import local_store, read_settings
from wakewhen.client import Client
from wakewhen.client.connection import Connection, is_loopback
from wakewhen.net.mcp.ports import Command
from wakewhen.platforms.local.folder import data_folder
from wakewhen.platforms.local.profile import load_profile

if TYPE_CHECKING:
    from wakewhen.accounts.apps.commands import CommandApps

FOR_URL = ("shared_credential", "oauth_issuer", "oauth_client_id", "oauth_secret")
org_option: Decorator = click.option(
    "--org", default="default", show_default=True, help="The organisation of a stdio app."
)


@click.command()
@click.argument("name")
@click.argument("server", metavar="URL | -- COMMAND...", nargs=-1, required=True)
@click.option("--read-only", multiple=True, metavar="TOOL", help="Treat this tool as read-only.")
@click.option(
    "--env", multiple=True, metavar="NAME[=VALUE]", help="A variable for the command. NAME alone copies yours."
)
@org_option
@click.option("--shared-credential", metavar="CREDENTIAL", help="For users who have no credential of their own.")
@click.option("--oauth-issuer", metavar="URL", help="The issuer of an OAuth client that you registered.")
@click.option("--oauth-client-id", metavar="ID", help="That client's id.")
@click.option("--oauth-secret", is_flag=True, help="Read that client's secret from a prompt or standard input.")
@confirm_options
@service_option
@json_option
def add(
    name: str, server: tuple[str, ...], read_only: tuple[str, ...], yes: bool, dry_run: bool, **options: Any
) -> None:
    """Register an MCP server as an app, or replace one.

    Give a remote server's URL, or after --, the command of a stdio server. Only the operator of a local service, who
    has its data folder, can register a command.
    """
    if re.match(r"\w+://", server[0]):
        if len(server) > 1 or options["env"]:
            raise click.UsageError("Give one URL, without --env. A remote server takes a credential or a sign-in.")
        request = (name, server[0], options["shared_credential"], read_only, _oauth_client(options))
        with Client(options["service"]) as client:
            if confirmed(client.put_app_dry_run(*request), yes, dry_run):
                answer(client.put_app(*request), apps_view)
        return
    if any(options[each] for each in FOR_URL):
        raise click.UsageError("A command takes no credential or OAuth client. Give it its secrets with --env.")
    with command_apps(options["service"], options["org"]) as apps:
        command = define_command(server, dict(map(_variable, options["env"])), os.getcwd())
        if confirmed(apps.dry_run(name, command, read_only), yes, dry_run):
            answer(apps.put(name, command, read_only), apps_view)
            note(f"`wakewhen tools {name}` starts it, and lists its tools.")


@contextmanager
def command_apps(service: str | None, org: str) -> Iterator["CommandApps"]:
    """Open the stdio apps in the data folder. Refuse if the configured service does not use this folder."""
    from wakewhen.accounts.apps.commands import CommandApps
    from wakewhen.accounts.audit import Audit
    from wakewhen.platforms.local.vault import FileVault

    folder, url = data_folder(), Connection(service, key="").url
    served_at = load_profile(folder, "local").url
    if not is_loopback(url):
        raise ValueError(
            f"Only a local service can run a command, and {url} is not one. On AWS, Lambda has neither your programs "
            "nor a process that lasts between runs. Serve the app over HTTP, and register its URL."
        )
    if served_at is None or served_at.rpartition(":")[2] != url.rpartition(":")[2]:
        raise ValueError(
            f"A command is registered in the service's own data folder, and {folder} is not that of {url}. "
            "Run `wakewhen serve` first, or set WAKEWHEN_DATA_DIR."
        )
    with local_store() as store:
        yield CommandApps(store, FileVault(folder / "vault.key"), Audit(store, time.time, read_settings()), org)


def define_command(arguments: Sequence[str], environment: Mapping[str, str], folder: str) -> Command:
    """Record the command with this shell's PATH and folder, since the service's may differ."""
    environment = {"PATH": os.environ.get("PATH", os.defpath), **environment}
    if any("\0" in text for text in (*arguments, *environment, *environment.values())):
        raise ValueError("A command and its environment cannot hold a NUL character.")
    wanted = os.path.join(folder, arguments[0]) if os.sep in arguments[0] else arguments[0]
    program = shutil.which(wanted, path=environment["PATH"])
    if program is None:
        raise ValueError(f"There is no program {arguments[0]}. A remote server's URL starts with https://.")
    return Command((os.path.abspath(program), *arguments[1:]), tuple(sorted(environment.items())), folder)


def _variable(given: str) -> tuple[str, str]:
    name, has_value, value = given.partition("=")
    if not name or not (has_value or name in os.environ):
        raise click.UsageError(f"--env takes NAME=VALUE, or the name of a variable that is set, which {name!r} is not.")
    return name, value if has_value else os.environ[name]


def _oauth_client(options: Mapping[str, Any]) -> dict[str, str | None] | None:
    issuer, client_id, has_secret = options["oauth_issuer"], options["oauth_client_id"], options["oauth_secret"]
    if not (issuer or client_id or has_secret):
        return None
    if not (issuer and client_id):
        raise click.UsageError("An OAuth client needs both --oauth-issuer and --oauth-client-id.")
    secret = read_secret("client secret") if has_secret else None
    return {"issuer": issuer, "clientId": client_id, "clientSecret": secret}
