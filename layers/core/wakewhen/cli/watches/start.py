"""The commands that start a watch on the service, or try one out."""

from typing import Any

import click

from wakewhen.cli.accounts.credentials import read_secret
from wakewhen.cli.endings import Exit, leave
from wakewhen.cli.files import read_text
from wakewhen.cli.options import remote
from wakewhen.cli.output import answer
from wakewhen.cli.views import report_view, started_view
from wakewhen.cli.waiting.handling import timeout_option
from wakewhen.cli.waiting.wait import until_fired
from wakewhen.cli.watches.flags import (
    delivery_options,
    firing_options,
    lifetime_options,
    request_options,
    service_request_options,
)
from wakewhen.cli.watches.request import changes_from, given_request, naming_flags, request_from
from wakewhen.client import Client


@click.command()
@request_options
@service_request_options
@click.option("--wait", is_flag=True, help="Then wait until it fires, and print the event.")
@timeout_option
@remote
def start(client: Client, wait: bool, timeout: int | None, **flags: Any) -> None:
    """Start a watch on a page or a tool, or a monitor.

    By default it checks every minute for a day, and a page watch ends when it fires.

    \b
    wakewhen start https://shop.example/lamp --selector .price --below 90 --every 10m --for 7d
    wakewhen start https://blog.example/feed.xml --new-items --policy every_change
    wakewhen start watch.yaml
    wakewhen start --script builds.js
    """
    if timeout is not None and not wait:
        raise click.UsageError("--timeout goes with --wait. To set how long the watch lasts, use --for.")
    with naming_flags(flags):
        started = client.start(request := request_from(flags))
    answer(started, lambda _: started_view(started, request, wait))
    if wait:
        leave(until_fired(client.events(started, timeout=timeout)))


@click.command()
@click.argument("name")
@firing_options
@lifetime_options
@delivery_options
@click.option("--signature", type=click.Choice(["github", "standard"]), help="Take only posts signed this way.")
@click.option("--own-secret", is_flag=True, help="Read the signing secret from a prompt or standard input.")
@remote
def channel(client: Client, signature: str | None, own_secret: bool, **flags: Any) -> None:
    """Start a channel: an address that others post events to.

    Every post is an event, or with conditions, only those that match.

    \b
    wakewhen channel builds --signature github --path workflow_run.conclusion --equals failure --for 7d
    """
    if own_secret and not signature:
        raise click.UsageError("--own-secret goes with --signature.")
    request = changes_from(flags, "channel")
    if signature:
        request["signature"] = {"type": signature, "secret": read_secret("signing secret") if own_secret else None}
    with naming_flags(flags):
        answer(client.start(request), started_view)


@click.command()
@request_options
@service_request_options
@click.option("--find", metavar="TEXT", help="Suggest conditions that read this text on the page.")
@click.option("--sample", metavar="FILE", help="Try a channel's conditions on this post, in place of a URL.")
@remote
def preview(client: Client, find: str | None, sample: str | None, **flags: Any) -> None:
    """Check once and show what is read, storing nothing.

    With only a URL, it suggests what to watch. It also takes the flags of `start`. For a script it shows the logs,
    what would be emitted, and any error with its line.

    \b
    wakewhen preview https://shop.example/lamp
    wakewhen preview https://shop.example/lamp --find 129.00
    """
    with naming_flags(flags):
        request = changes_from(flags, "channel") | {"sample": read_text(sample)} if sample else given_request(flags)
        report = client.preview(request | ({} if find is None else {"find": find}))
    answer(report, lambda report: report_view(report, preview=True))
    leave(Exit.OK if report["ok"] else Exit.CHECK_FAILED)
