"""Makes fetches wait their turn: for a host that has enough requests in flight, and for room for a large body."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic
from weakref import WeakValueDictionary

from wakewhen.model.errors import CheckFailed, Failure, Refusal
from wakewhen.net.deadline import Deadline
from wakewhen.net.targets import Origin
from wakewhen.schedules.fairness import FairSemaphore, current_requester

REQUESTS_PER_HOST = 10
REQUESTS_PER_HOST_AND_USER = 6
LARGE_BODIES = 12
LARGE_BODIES_PER_USER = 6
LONGEST_WAIT_SECONDS = 10
"""For a check that someone waits for, or that holds a lease."""


class NoRoom(Exception):
    """A body turned out to be large while as many large bodies as are allowed were in memory."""


class _Host(FairSemaphore):
    def __init__(self) -> None:
        super().__init__(REQUESTS_PER_HOST, REQUESTS_PER_HOST_AND_USER)
        self.slow_downs: dict[str, Failure] = {}
        """The host's latest request to slow down, by organisation."""


class Turns:
    """Time spent waiting is ours and not the site's, so it never counts towards a `timeout`."""

    def __init__(self) -> None:
        self._hosts: WeakValueDictionary[Origin, _Host] = WeakValueDictionary()
        self._lock = threading.Lock()
        self._large_bodies = FairSemaphore(LARGE_BODIES, LARGE_BODIES_PER_USER)

    @contextmanager
    def at_host(self, origin: Origin, deadline: Deadline) -> Iterator[None]:
        """Hold one of the host's places. A scheduled request is not sent if the host asks for a pause as it waits."""
        requester = current_requester()
        with self._lock:
            host = self._hosts.get(origin) or self._hosts.setdefault(origin, _Host())
        before = host.slow_downs.get(requester.org)
        began = monotonic()
        if not host.acquire(_longest_wait()):
            raise Refusal("unavailable", "Too many requests to this host are under way. Try again shortly.")
        deadline.extend(monotonic() - began)
        try:
            latest = host.slow_downs.get(requester.org)
            if latest and latest is not before and not requester.urgent:
                raise CheckFailed(latest.code, latest.message, latest.retry_after)
            yield
        finally:
            host.release()

    def slow_down(self, origin: Origin, retry_after: float | None) -> None:
        """Turn away the organisation's requests that are waiting for this host. Call it inside `at_host`."""
        failure = Failure("rate_limited", "The site asked another of your watches to slow down.", retry_after)
        self._hosts[origin].slow_downs[current_requester().org] = failure

    def claim_room(self) -> None:
        """Let the current check hold a large body until it ends, or raise NoRoom."""
        if not self._large_bodies.keep_for_check(0):
            raise NoRoom

    def wait_for_room(self) -> None:
        if not self._large_bodies.keep_for_check(_longest_wait()):
            raise Refusal("unavailable", "Too many large pages are being read. Try again shortly.")


def _longest_wait() -> float | None:
    return None if current_requester().can_wait else LONGEST_WAIT_SECONDS
