"""The command that watches without a running service. It runs a temporary one in its own process."""

import os
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import click
from msgspec.structs import replace

from wakewhen.cli.endings import leave
from wakewhen.cli.options import json_option
from wakewhen.cli.output import note
from wakewhen.cli.service.serve import read_settings
from wakewhen.cli.views import report_view, timing
from wakewhen.cli.waiting.handling import signals_as_interrupts, timeout_option
from wakewhen.cli.waiting.wait import until_fired
from wakewhen.cli.watches.flags import request_options
from wakewhen.cli.watches.request import naming_flags, request_from
from wakewhen.client import Events
from wakewhen.client.connection import is_loopback
from wakewhen.model.limits import PAGE_TTL

DEFAULT_INTERVAL = 30


@click.command()
@request_options
@timeout_option
@json_option
def watch(timeout: int | None, **flags: Any) -> None:
    """Watch a page from here until it fires, with no service.

    It shows what it sees now, checks every 30 seconds, prints the event and exits. With --policy or --cooldown it
    goes on after firing. Nothing is stored: for a watch that outlasts the command, use `start`.

    \b
    wakewhen watch https://shop.example/lamp --text "In stock"
    wakewhen watch http://localhost:3000/health --status 200 --every 2s
    """
    import asyncio
    import tempfile

    from wakewhen.api.wire import well_formed
    from wakewhen.model.requests import parse
    from wakewhen.platforms.local.wiring import LocalService
    from wakewhen.watches.starting.requests import MonitorRequest, PageWatchRequest, start_model

    settings = read_settings()
    body = well_formed(request_from(flags, max(DEFAULT_INTERVAL, settings.min_interval_seconds), PAGE_TTL))
    with naming_flags(flags):
        request = parse(start_model(body), body)
    if not isinstance(request, PageWatchRequest | MonitorRequest) or body.get("tool"):
        raise click.UsageError("A tool or a channel needs a running service. Use `wakewhen start`.")
    if request.webhook:
        raise click.UsageError("A webhook needs a running service. Use `wakewhen start`.")
    if isinstance(request, PageWatchRequest) and (url := request.url):
        settings = replace(settings, allow_hosts=f"{settings.allow_hosts},{urlsplit(url).hostname}")
        # The minimum interval is there to spare other people's sites.
        if is_loopback(url) and not os.environ.get("WAKEWHEN_MIN_INTERVAL_SECONDS"):
            settings = replace(settings, min_interval_seconds=0)

    with (
        signals_as_interrupts(),
        tempfile.TemporaryDirectory(prefix="wakewhen-") as folder,
        LocalService(Path(folder), settings) as local,
    ):
        service = local.service
        caller = service.callers.authenticate(f"Bearer {service.organisations.create('watch')['key']}")
        with naming_flags(flags):
            started = service.starter.start(caller, request, "")
        note(report_view(started["firstCheck"]))
        if started["status"] == "active":
            note(f"Checking {timing(started['intervalSeconds'], body)}. Press Ctrl-C to stop.")
        events = Events(
            lambda after, seconds: asyncio.run(service.waiting.wait_many(after, seconds)),
            {started["monitor"]: 0},
            timeout,
        )
        leave(until_fired(events, follow=isinstance(request, PageWatchRequest) and request.fire_policy != "once"))
