"""The commands that start a watch on the service, or try one out."""

from typing import Any

import click

from wakewhen.cli.endings import Exit, leave
from wakewhen.cli.options import remote
from wakewhen.cli.output import answer
from wakewhen.cli.views import report_view, started_view
from wakewhen.cli.waiting.handling import timeout_option
from wakewhen.cli.waiting.wait import until_fired
from wakewhen.cli.watches.request import (
    given_request,
    naming_flags,
    request_from,
    request_options,
    service_request_options,
)
from wakewhen.client import Client


@click.command()
@request_options
@service_request_options
@click.option("--wait", is_flag=True, help="Then wait until it fires, and print the event.")
@timeout_option
@remote
def start(client: Client, wait: bool, timeout: int | None, **flags: Any) -> None:
    """Start a durable watch on a page, or a monitor.

    Unless told otherwise it checks every minute for a day, and a page watch ends when it fires.

    \b
    wakewhen start https://shop.example/lamp --selector .price --below 90 --every 10m --for 7d
    wakewhen start https://blog.example/feed.xml --new-items --policy every_change
    wakewhen start watch.yaml
    wakewhen start --script builds.js
    """
    if timeout is not None and not wait:
        raise click.UsageError("--timeout goes with --wait. How long the watch lasts is --for.")
    with naming_flags(flags):
        started = client.start(request_from(flags))
    answer(started, lambda _: started_view(started, wait))
    if wait:
        leave(until_fired(client.events(started, timeout=timeout)))


@click.command()
@request_options
@service_request_options
@click.option("--find", metavar="TEXT", help="Suggest conditions that read this text on the page.")
@remote
def preview(client: Client, find: str | None, **flags: Any) -> None:
    """Check once and show what is read, storing nothing.

    With only a URL, it suggests what to watch. It also takes what `start` takes. For a script it shows the logs, what
    would be emitted, and any error with its line.

    \b
    wakewhen preview https://shop.example/lamp
    wakewhen preview https://shop.example/lamp --find 129.00
    """
    with naming_flags(flags):
        report = client.preview(given_request(flags) | ({} if find is None else {"find": find}))
    answer(report, lambda report: report_view(report, preview=True))
    leave(Exit.OK if report["ok"] else Exit.CHECK_FAILED)
