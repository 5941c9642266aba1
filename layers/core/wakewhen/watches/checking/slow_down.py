"""Passes a host's request to slow down on to the organisation's other watches on that host.

The pause is written into each watch's own state. So it holds in every process, and a quiet check reads nothing more.
"""

from contextlib import suppress
from functools import partial
from urllib.parse import urlsplit

from msgspec.structs import replace

from wakewhen.model.errors import Failure
from wakewhen.model.limits import MINUTE
from wakewhen.rules.prefix import PORTS
from wakewhen.schedules import progress
from wakewhen.watches.definition import Definition
from wakewhen.watches.repository import Watches, WatchNotFound
from wakewhen.watches.update import Update, Watch

DEFAULT_PAUSE_SECONDS = MINUTE
"""After a 429 that has no Retry-After."""


def share_slow_down(watches: Watches, definition: Definition, failure: Failure | None) -> None:
    """Put off the other watches on this watch's host, if this failure is a 429 or has a Retry-After."""
    if not failure or not (failure.retry_after or failure.code == "rate_limited"):
        return
    if not (url := definition.source.shown_url):
        return
    seconds = DEFAULT_PAUSE_SECONDS if failure.retry_after is None else failure.retry_after
    for _, other in watches.index(definition.owner.org, "page", live=True, words=[_host(url)[0] or ""]):
        if other.ref != definition.ref and other.page_url and _host(other.page_url) == _host(url):
            with suppress(WatchNotFound):
                watches.change(other.ref, partial(_put_off, seconds))


def _host(url: str) -> tuple[str | None, int | None]:
    """The host, and its port unless that is the usual one."""
    parts = urlsplit(url)
    return parts.hostname, None if parts.port == PORTS.get(parts.scheme) else parts.port


def _put_off(seconds: float, watch: Watch, now: float) -> Update | None:
    state, schedule = watch.state, watch.definition.schedule
    if state.status != "active" or progress.next_check_at(schedule, state.progress) >= now + seconds:
        return None
    later = progress.back_off(schedule, state.progress, now, now, double=False, wait=seconds)
    return Update(replace(state, progress=later))
