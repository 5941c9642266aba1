"""The wakewhen command. To start quickly, its modules import slow libraries only where they are used."""

import atexit
import gc
import logging

import click

from wakewhen import __version__
from wakewhen.cli import apps, claude_code
from wakewhen.cli.accounts import access, credentials, login, org
from wakewhen.cli.endings import reporting_errors
from wakewhen.cli.service import allow, doctor, mcp, serve
from wakewhen.cli.waiting import inbox, wait
from wakewhen.cli.watches import destinations, edit, manage, start, watch

# Python's last garbage collection would take a tenth of a short command's time, to free memory that the exit frees.
atexit.register(gc.freeze)

SECTIONS: dict[str, list[click.Command]] = {
    "Watch": [watch.watch, start.start, start.channel, start.preview, wait.wait, inbox.inbox],
    "Manage": [*manage.COMMANDS, edit.edit, edit.apply, destinations.destinations],
    "Connect": [serve.serve, mcp.mcp, login.login, login.logout, login.console, doctor.doctor],
    "Plugins": [claude_code.claude_code],
    "Access": [access.whoami, credentials.credentials, apps.apps, apps.tools, access.grants],
    "Administer": [access.keys, access.policies, access.audit, org.org, allow.allow],
}


class Wakewhen(click.Group):
    def invoke(self, ctx: click.Context) -> None:
        with reporting_errors(ctx):
            super().invoke(ctx)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, commands in SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(f"{each.name:12}", each.get_short_help_str(80)) for each in commands])


@click.group(
    "wakewhen",
    cls=Wakewhen,
    commands=[command for commands in SECTIONS.values() for command in commands],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(__version__, prog_name="wakewhen")
def main() -> None:
    """Start a watch, sleep, and be woken only when something happened.

    \b
    With no set-up:  wakewhen watch https://example.com --text "In stock"
    """
    logging.basicConfig(format="%(message)s")
