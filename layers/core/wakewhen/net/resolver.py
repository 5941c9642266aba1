"""Name lookups that can be given up on. The system's own cannot be interrupted, so they run on spare threads."""

import socket
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from functools import partial
from time import monotonic
from typing import TypeAlias

from wakewhen.model.errors import CheckFailed, FailureCode
from wakewhen.net import routes
from wakewhen.net.deadline import Deadline
from wakewhen.net.ports import ResolverFailed
from wakewhen.schedules.daemon_executor import DaemonExecutor

Resolve: TypeAlias = Callable[[str], Sequence[str]]
"""From a name to its addresses, best first. Raises OSError if it has none."""

_KEPT_SECONDS = 20
_KEPT_NAMES = 1024


def ask_system(host: str) -> list[str]:
    return [str(answer[4][0]) for answer in socket.getaddrinfo(host.encode(), None, type=socket.SOCK_STREAM)]


class Resolver:
    """Callers that want the same name share one lookup, so a name that hangs holds few threads."""

    def __init__(self, resolve: Resolve) -> None:
        self._resolve = resolve
        self._lock = threading.Lock()
        self._lookups: dict[str, tuple[float, Future[Sequence[str]]]] = {}
        self._threads = DaemonExecutor("resolver", _KEPT_NAMES)

    def addresses(self, host: str, deadline: Deadline) -> Sequence[str]:
        lookup = self._lookup(host)
        if not lookup.done() and not wait([lookup], deadline.left()).done:
            raise _no_answer("timeout", host)
        error = lookup.exception()
        if error is None and lookup.result():
            return lookup.result()
        if isinstance(error, OSError) and error.errno in (socket.EAI_AGAIN, *routes.NO_NETWORK):
            raise _no_answer("unreachable", host)
        raise CheckFailed("unreachable", f"The name {host} does not resolve. Check its spelling.")

    def _lookup(self, host: str) -> Future[Sequence[str]]:
        now = monotonic()
        with self._lock:
            until, lookup = self._lookups.pop(host, (now, None))
            if lookup is None or until <= now or (lookup.done() and lookup.exception()):
                until, lookup = now + _KEPT_SECONDS, self._threads.submit(partial(self._resolve, host))
            self._lookups[host] = until, lookup
            if len(self._lookups) > _KEPT_NAMES:
                del self._lookups[next(iter(self._lookups))]
        return lookup


def _no_answer(code: FailureCode, host: str) -> CheckFailed:
    if routes.lacks_default_route():
        return routes.offline()
    return ResolverFailed(code, f"The name {host} did not resolve: its name servers, or ours, gave no answer.")
