"""Runs due checks on as few threads as will keep them on time."""

import threading
import time
from collections import deque
from collections.abc import Callable

from wakewhen.platforms.local.threads import spawn

MOST_THREADS = 1000
GLANCE_SECONDS = 0.025
PROMPT_SECONDS = 0.25
BUSY_SHARE = 0.7


class Crew:
    """Fast checks are cheapest one after another on one thread, but slow sites need a thread each.

    So one thread starts on a batch, and more join, doubling at each glance, for as long as the backlog would not
    clear promptly and the processor has time to spare.
    """

    def __init__(self) -> None:
        self._backlog: deque[Callable[[], None]] = deque()
        self._threads: set[threading.Thread] = set()
        self._recruits = 1
        self._glanced = (0.0, 0.0, 0)

    @property
    def behind(self) -> bool:
        return bool(self._backlog)

    def take(self, jobs: list[Callable[[], None]]) -> None:
        was_behind = self.behind
        self._backlog.extend(jobs)
        if was_behind:
            then, cpu, waiting = self._glanced
            self._glanced = (then, cpu, waiting + len(jobs))
        elif jobs:
            self._recruits = 1
            self._recruit()

    def glance(self) -> None:
        then, cpu, waiting = self._glanced
        elapsed, left = time.monotonic() - then, len(self._backlog)
        if not left or elapsed < GLANCE_SECONDS:
            return
        pace = (waiting - left - self._recruits) / elapsed
        busy = time.process_time() - cpu > BUSY_SHARE * elapsed
        # However busy the processor is, checks that are not moving at all are stuck behind slow sites.
        if pace <= 0 or (left > pace * PROMPT_SECONDS and not busy):
            self._recruits = min(max(2 * self._recruits, 1), left)
        else:
            self._recruits = 0
        self._recruit()

    def stop(self, seconds: float) -> None:
        """Drop the backlog, and give the checks under way a moment to commit."""
        self._backlog.clear()
        deadline = time.monotonic() + seconds
        for thread in self._threads:
            thread.join(max(deadline - time.monotonic(), 0))

    def _recruit(self) -> None:
        self._glanced = (time.monotonic(), time.process_time(), len(self._backlog))
        self._threads = {thread for thread in self._threads if thread.is_alive()}
        self._recruits = min(self._recruits, MOST_THREADS - len(self._threads))
        self._threads.update(spawn("check", self._work) for _ in range(self._recruits))

    def _work(self) -> None:
        while True:
            try:
                job = self._backlog.popleft()
            except IndexError:
                return
            job()
