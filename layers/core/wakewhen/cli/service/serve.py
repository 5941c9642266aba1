"""The command that runs the local service."""

import logging
import os
import shlex
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import TYPE_CHECKING

import click

from wakewhen.cli import background
from wakewhen.cli.options import json_option
from wakewhen.cli.output import answer, pasteable
from wakewhen.model.errors import Refusal
from wakewhen.model.settings import Settings
from wakewhen.platforms.local.folder import data_folder
from wakewhen.platforms.local.profile import DEFAULT_PORT, Profile

if TYPE_CHECKING:
    from wakewhen.storage.store import Store

PAGE_EXAMPLE = ("https://example.com", "--text", "Example Domain")
SCRIPT_EXAMPLE = 'emit("It works"); stop("done")'


def read_settings() -> Settings:
    try:
        return Settings.from_environment(os.environ)
    except ValueError as error:
        # Any text is valid for a text setting, so the error is in a numeric one.
        name = str(error).rpartition("$.")[2].rstrip("`")
        raise ValueError(f"{name} must be a whole number, 0 or more, not {os.environ.get(name)!r}.") from None


@contextmanager
def local_store() -> Iterator["Store"]:
    """The data folder's store, which may be opened while it is being served."""
    from wakewhen.platforms.local.sqlite import SqliteStore
    from wakewhen.platforms.local.wiring import database

    with closing(SqliteStore(database(data_folder()))) as store:
        yield store


@click.command()
@click.option(
    "--port", type=click.IntRange(0, 65535), default=DEFAULT_PORT, show_default=True, help="0 picks a free one."
)
@click.option("--sign-in-link", is_flag=True, help="Print a sign-in link even if output is not a terminal.")
@click.option("--verbose", is_flag=True, help="Log quiet checks too.")
@click.option("--stop", is_flag=True, help="Stop the running service, such as one that `mcp` started.")
@json_option
def serve(port: int, sign_in_link: bool, verbose: bool, stop: bool) -> None:
    """Run the service on this machine.

    It listens on 127.0.0.1 and keeps its watches in WAKEWHEN_DATA_DIR, by default your user data folder.
    """
    folder = data_folder()
    if stop:
        stopped = background.stop(folder)
        answer({"stopped": stopped}, lambda _: "It has stopped." if stopped else f"Nothing is serving {folder}.")
        return
    settings = read_settings()
    from wakewhen.platforms.local import server
    from wakewhen.platforms.local.wiring import FolderInUse

    def ready(profile: Profile) -> None:
        background.record_process(folder)
        link = _console_link(profile, settings, sign_in_link or sys.stdout.isatty())
        answer({"url": profile.url, "console": link, "pid": os.getpid()}, lambda _: _banner(profile, link))

    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", force=True)
    logging.getLogger("wakewhen").setLevel(logging.DEBUG if verbose else logging.INFO)
    try:
        server.serve(folder, port, settings, os.environ.get("WAKEWHEN_API_KEY") or None, ready)
    except FolderInUse as error:
        raise ValueError(f"{error} `wakewhen serve --stop` stops it.") from None


def _console_link(profile: Profile, settings: Settings, signs_in: bool) -> str:
    """Make a sign-in link for the saved key, if that is valid. This uses the store, as the service is not up yet."""
    from wakewhen.accounts.audit import Audit
    from wakewhen.accounts.callers import Callers
    from wakewhen.accounts.sign_in.sessions import Sessions
    from wakewhen.accounts.sign_in.tickets import Tickets

    if signs_in and profile.key:
        with local_store() as store, suppress(Refusal):
            callers, audit = Callers(store, time.time), Audit(store, time.time, settings)
            sessions = Sessions(store, time.time, Tickets(store, time.time), callers, audit)
            return sessions.link(callers.authenticate(f"Bearer {profile.key}"), profile.url or "")["url"]
    return f"{profile.url}/console"


def _banner(profile: Profile, link: str) -> str:
    """The welcome text. Its examples name the folder and the service, since another terminal may lack them."""
    folder = data_folder().absolute()
    setting = f"WAKEWHEN_DATA_DIR={shlex.quote(str(folder))} " if os.environ.get("WAKEWHEN_DATA_DIR") else ""

    def start(*arguments: str) -> str:
        return setting + pasteable("start", *arguments, "--wait", "--service", profile.url or "")

    where = "another terminal" if profile.key else "another terminal, with WAKEWHEN_API_KEY set"
    signing_in = "works once; `wakewhen console` gives another" if "#" in link else "`wakewhen console` signs in"
    return f"""\
wakewhen is serving {profile.url}
  Console  {link}  ({signing_in})
  MCP      {profile.url}/mcp
  Data     {folder}

Start a watch and wait for it, in {where}:

  {start(*PAGE_EXAMPLE)}

Or a monitor, which needs no network:

  echo {shlex.quote(SCRIPT_EXAMPLE)} | {start("--script", "-")}
"""
