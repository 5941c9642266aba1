"""The commands that change watches: one from flags, or all of them from a file."""

from typing import TYPE_CHECKING, Any

import click

from wakewhen.cli.endings import Exit, leave
from wakewhen.cli.files import read_list
from wakewhen.cli.options import remote
from wakewhen.cli.output import answer, cell
from wakewhen.cli.views import SHOWN_ONCE, problem_lines, report_view
from wakewhen.cli.watches.flags import request_options, service_request_options
from wakewhen.cli.watches.request import changes_from, naming_flags, with_defaults
from wakewhen.client import Client

if TYPE_CHECKING:
    from wakewhen.client.apply import Applied

DONE = {
    "start": "started",
    "replace": "replaced",
    "edit": "edited",
    "renew": "renewed",
    "keep": "unchanged",
    "stop": "stopped",
}


@click.command()
@click.argument("watch")
@request_options
@service_request_options
@click.option("--reset", multiple=True, metavar="FIELD", help="Put a field of the API's request back to its default.")
@remote
def edit(client: Client, watch: str, reset: tuple[str, ...], **flags: Any) -> None:
    """Change a watch, keeping its secret, events and baselines.

    It takes the flags of `start`, but the URL, query, tool or script cannot change.
    Conditions that you give replace all of the old ones.

    \b
    wakewhen edit lamp --selector .price --below 99
    wakewhen edit lamp --every 5m --reset note
    """
    current = client.get(watch)
    changes = dict.fromkeys(reset) | changes_from(flags, current["source"])
    if not changes:
        raise click.UsageError("Say what to change, with flags or a file.")
    with naming_flags(flags):
        edited = client.edit(current["ref"], changes)
    secret = f"\nWebhook secret: {edited['webhookSecret']}" if "webhookSecret" in edited else ""
    answer(edited, lambda _: f"{current['ref']} is edited.\n{report_view(edited)}{secret}")


@click.command()
@click.argument("file")
@click.option("--dry-run", is_flag=True, help="Only print what would be done.")
@click.option("--prune", is_flag=True, help="Also stop every live watch of yours that the file does not name.")
@remote
def apply(client: Client, file: str, dry_run: bool, prune: bool) -> None:
    """Start, edit and renew watches to match a file.

    The file is a YAML or JSON list of start requests, each with a name. A watch whose source has changed is
    replaced by a new one.
    """
    from wakewhen.client.apply import apply as steps

    code = Exit.OK
    for applied in steps(client, [with_defaults(request) for request in read_list(file)], dry_run, prune):
        answer(applied, lambda applied: _applied_view(applied, dry_run))
        code = Exit.REFUSED if "error" in applied else code
    leave(code)


def _applied_view(applied: "Applied", dry_run: bool) -> str:
    name = cell(applied["name"]) + (f" ({applied['ref']})" if "ref" in applied else "")
    if "error" in applied:
        return f"refused {name}: {cell(applied['error']['message'])}"
    action = f"would {applied['action']}" if dry_run else DONE[applied["action"]]
    lines = [f"{action} {name}" + (f": {cell(applied['fields'])}" if "fields" in applied else "")]
    reply: Any = applied.get("started") or applied.get("check") or {}
    if check := reply.get("firstCheck", reply):
        lines += [*problem_lines(check), *(["It fired."] if check["fired"] else [])]
    lines += [f"{label}: {reply[field]}" for field, label in SHOWN_ONCE.items() if field in reply]
    return "\n  ".join(lines)
