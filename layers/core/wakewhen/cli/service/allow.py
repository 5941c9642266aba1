"""The command with which the local operator permits a host and port that is not public."""

import click

from wakewhen.cli.options import json_option
from wakewhen.cli.output import answer
from wakewhen.platforms.local.folder import data_folder


@click.command()
@click.argument("address", metavar="[HOST:PORT]", required=False)
@click.option("--remove", is_flag=True, help="Take it off the list.")
@json_option
def allow(address: str | None, remove: bool) -> None:
    """Let the local service reach a private host and port.

    Use it for a dev server such as localhost:3000. It takes effect at once, for every user of the service, and checks
    there may be a second apart. With no address, this lists what is allowed.
    """
    from wakewhen.platforms.local.allow_list import AllowList, parse_entry

    folder = data_folder()
    allow_list = AllowList(folder)
    if address is not None:
        (allow_list.remove if remove else allow_list.add)(parse_entry(address))
    elif remove:
        raise click.UsageError("Name the HOST:PORT to remove.")
    entries = allow_list.read()
    listed = "".join(f"\n  {entry}" for entry in entries) or " none"
    answer({"allowed": entries}, lambda _: f"Private hosts allowed for the service on {folder}:{listed}")
