"""Lends out the workers of one kind, and decides how many there are."""

import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

from wakewhen.model.errors import Refusal
from wakewhen.model.limits import DAY
from wakewhen.sandbox.worker import Worker, WorkerTimeout
from wakewhen.schedules.fairness import FairSemaphore

SPARE_KEPT_SECONDS = 90


class WorkerPool:
    """Keeps up to `size` workers, and shares them fairly between users.

    A worker that has had its job for `patience` seconds is not worth waiting for, so a spare is started beside it, up
    to `most` workers in all. One user's scheduled checks hold at most half of them.
    """

    def __init__(self, program: str, size: int, most: int, patience: float) -> None:
        self._program = program
        self._size = size
        self._patience = patience
        self._idle: deque[tuple[Worker, float]] = deque()
        self._busy: dict[Worker, float] = {}
        self._closed = False
        self._changed = threading.Condition(threading.Lock())
        self._shares = FairSemaphore(most, per_user=most // 2)
        # Only the thread at the head of the queue watches the workers, so a long queue costs nothing.
        self._head = FairSemaphore(1, per_user=1, reserved=0)

    @contextmanager
    def lend(self, seconds: float = DAY) -> Iterator[Worker]:
        """Raises WorkerTimeout if none is free within `seconds`. A worker left in mid-job is ended."""
        deadline = time.monotonic() + seconds
        with _holding(self._shares, deadline):
            worker = self._take(deadline)
            try:
                yield worker
            except BaseException:
                worker.end()
                raise
            finally:
                self._take_back(worker)

    def close(self) -> None:
        with self._changed:
            self._closed = True
            idle, self._idle = self._idle, deque()
            for worker in self._busy:
                worker.kill()
            self._changed.notify()
        for worker, _ in idle:
            worker.end()

    def check_open(self) -> None:
        if self._closed:
            raise Refusal("unavailable", "The service is stopping. Try again when it is back.")

    def _take(self, deadline: float) -> Worker:
        with _holding(self._head, deadline), self._changed:
            while not (worker := self._free_worker()):
                if time.monotonic() >= deadline:
                    raise WorkerTimeout
                self._changed.wait(self._patience / 2)
            self._busy[worker] = time.monotonic()
            return worker

    def _free_worker(self) -> Worker | None:
        self.check_open()
        if self._idle:
            return self._idle.pop()[0]
        # A worker that is starting is worth waiting for, or a burst of jobs on a cold pool would start every spare.
        recent = time.monotonic() - self._patience
        on_time = sum(max(since, worker.ready_at or float("inf")) > recent for worker, since in self._busy.items())
        return Worker(self._program) if on_time < self._size else None

    def _take_back(self, worker: Worker) -> None:
        now = time.monotonic()
        unwanted = []
        with self._changed:
            del self._busy[worker]
            if self._closed or not worker.started:
                unwanted.append(worker)
            else:
                self._idle.append((worker, now))
            while len(self._idle) > self._size and now - self._idle[0][1] > SPARE_KEPT_SECONDS:
                unwanted.append(self._idle.popleft()[0])
            self._changed.notify()
        for spare in unwanted:
            spare.end()


@contextmanager
def _holding(semaphore: FairSemaphore, deadline: float) -> Iterator[None]:
    if not semaphore.acquire(deadline - time.monotonic()):
        raise WorkerTimeout
    try:
        yield
    finally:
        semaphore.release()
