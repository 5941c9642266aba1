"""Shares what is scarce (workers, memory, requests to one host) between the users whose checks need it."""

import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from wakewhen.model.limits import MB

LARGE_PAGE_BYTES = MB
"""Only a few bodies over this size are held in memory, or parsed, at a time."""


class Requester(NamedTuple):
    """Whom a check is made for."""

    org: str = ""
    user: str = ""
    urgent: bool = True
    """Whether someone is waiting for the reply."""
    can_wait: bool = False
    """Whether the check may wait its turn for as long as that takes."""


class _Check(NamedTuple):
    requester: Requester
    kept: list["FairSemaphore"]


_check: ContextVar[_Check | None] = ContextVar("check", default=None)


@contextmanager
def working_for(requester: Requester) -> Iterator[None]:
    """Count all that this thread fetches and reads against this requester's share."""
    check = _Check(requester, [])
    outer = _check.set(check)
    try:
        yield
    finally:
        for semaphore in check.kept:
            semaphore.release()
        _check.reset(outer)


def current_requester() -> Requester:
    check = _check.get()
    return check.requester if check else Requester()


class FairSemaphore:
    """A semaphore that serves urgent requests first, and then the user who holds the fewest places.

    A user's scheduled checks hold at most `per_user` places, and the last `reserved` places are for urgent requests.
    """

    def __init__(self, places: int, per_user: int, reserved: int = 1) -> None:
        self._free = places
        self._per_user = per_user
        self._reserved = reserved
        self._held: dict[tuple[str, str], int] = {}
        self._queues: dict[Requester, deque[threading.Event]] = {}
        self._lock = threading.Lock()

    def acquire(self, seconds: float | None = None) -> bool:
        """Take a place for the current requester. Return False if none was free within `seconds`."""
        requester = current_requester()
        with self._lock:
            if self._has_place_for(requester):
                self._take(requester)
                return True
            served = threading.Event()
            self._queues.setdefault(requester, deque()).append(served)
        served.wait(seconds)
        with self._lock:
            if not served.is_set():
                self._queues[requester].remove(served)
                if not self._queues[requester]:
                    del self._queues[requester]
            return served.is_set()

    def release(self) -> None:
        user = _user(current_requester())
        with self._lock:
            self._free += 1
            self._held[user] -= 1
            if not self._held[user]:
                del self._held[user]
            while self._queues and (waiting := list(filter(self._has_place_for, self._queues))):
                requester = min(waiting, key=lambda each: (not each.urgent, self._held.get(_user(each), 0)))
                self._take(requester)
                # Moving the queue to the end makes equals take turns.
                queue = self._queues.pop(requester)
                queue.popleft().set()
                if queue:
                    self._queues[requester] = queue

    def keep_for_check(self, seconds: float | None) -> bool:
        """Like `acquire`, but the current check keeps one place, however often it asks, until it ends."""
        check = _check.get()
        if check and self not in check.kept:
            if not self.acquire(seconds):
                return False
            check.kept.append(self)
        return True

    def _has_place_for(self, requester: Requester) -> bool:
        if requester.urgent:
            return self._free > 0
        return self._free > self._reserved and self._held.get(_user(requester), 0) < self._per_user

    def _take(self, requester: Requester) -> None:
        user = _user(requester)
        self._free -= 1
        self._held[user] = self._held.get(user, 0) + 1


def _user(requester: Requester) -> tuple[str, str]:
    return requester.org, requester.user
