"""The timer, as a heap. Ticks are handed out in batches, which costs far less than waking for each."""

import heapq
import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from wakewhen.model.times import Clock
from wakewhen.platforms.local.threads import spawn, surviving
from wakewhen.schedules.daemon_executor import DaemonExecutor
from wakewhen.schedules.timetable import Timetable

BATCH_SECONDS = 0.25
CATCH_UP_GAP = 0.05
"""Between the ticks that are overdue after a restart or a sleep, so that no site gets them all at once."""
JUMP_SECONDS = 2
CHECK_THREADS = 1000
THREADS_BY_STEP = (1, 2, 8, 64, CHECK_THREADS)
"""Fast checks cost least on one thread, since threads contend for the interpreter. Slow sites need a thread each."""
STEP_SECONDS = 0.05


@dataclass(slots=True)
class _TimedWatch:
    timetable: Timetable
    due: float
    run_at: float = 0


class HeapTimer:
    def __init__(self, tick: Callable[[str, float], float | None], clock: Clock) -> None:
        self._tick = tick
        self._clock = clock
        self._entries: dict[str, _TimedWatch] = {}
        self._heap: list[tuple[float, str]] = []
        self._extra: dict[tuple[str, float], float] = {}
        """When to run each single or repeated tick, by its ref and slot time. These are few and soon due."""
        self._queued: deque[tuple[str, float]] = deque()
        self._unfinished: set[str] = set()
        """The refs whose checks are queued or under way."""
        self._caught_up_at = 0.0
        self._lock = threading.Lock()
        self._finished = threading.Condition(self._lock)
        self._stopping = threading.Event()
        self._checks = DaemonExecutor("check", CHECK_THREADS)
        self._thread: threading.Thread | None = None

    def set(self, ref: str, timetable: Timetable, due: float) -> None:
        # Every slot is ticked, and the check skips those of a backoff: check-now can end one without telling the timer.
        with self._lock:
            self._entries[ref] = entry = _TimedWatch(timetable, due)
            self._plan(ref, entry, self._clock())

    def once(self, ref: str, time: float) -> None:
        """Tick one time at `time`, beside the timetable. Asking again before then changes nothing."""
        with self._lock:
            self._extra.setdefault((ref, time), time)

    def clear(self, ref: str) -> None:
        with self._lock:
            self._entries.pop(ref, None)

    def start(self) -> None:
        self._thread = spawn("timer", self._run)

    def stop(self, seconds: float) -> None:
        """Drop the checks that have not begun, and give those under way `seconds` to commit."""
        self._stopping.set()
        if self._thread:
            self._thread.join()
        with self._lock:
            self._unfinished -= {ref for ref, _ in self._queued}
            self._queued.clear()
            self._finished.wait_for(lambda: not self._unfinished, seconds)

    def _plan(self, ref: str, entry: _TimedWatch, now: float) -> None:
        upcoming = entry.timetable.time_of(entry.timetable.slot_at(now) + 1)
        entry.run_at = entry.due = min(entry.due, upcoming)
        if entry.due < now:
            entry.run_at = min(max(now, self._caught_up_at + CATCH_UP_GAP), upcoming)
            if entry.run_at < upcoming:
                self._caught_up_at = entry.run_at
        heapq.heappush(self._heap, (entry.run_at, ref))

    def _run(self) -> None:
        """Batches keep step with the clock, so that the many slots on a whole second do not wait for theirs."""
        batched_at, then = self._clock(), time.monotonic()
        while not self._stopping.wait(BATCH_SECONDS - self._clock() % BATCH_SECONDS):
            with surviving("The timer"):
                now, passed = self._clock(), time.monotonic() - then
                if now // BATCH_SECONDS != batched_at // BATCH_SECONDS or passed >= BATCH_SECONDS:
                    jumped = abs(now - batched_at - passed) > JUMP_SECONDS or passed > JUMP_SECONDS
                    batched_at, then = now, then + passed
                    self._queue_due(now, jumped)
                    self._start_threads()

    def _queue_due(self, now: float, jumped: bool) -> None:
        with self._lock:
            if jumped:
                self._heap, self._caught_up_at = [], 0
                for ref, each in self._entries.items():
                    self._plan(ref, each, now)
            while self._heap and self._heap[0][0] <= now:
                run_at, ref = heapq.heappop(self._heap)
                entry = self._entries.get(ref)
                if entry is None or entry.run_at != run_at:
                    continue
                slot = entry.timetable.slot_at(now)
                entry.run_at = entry.due = entry.timetable.time_of(slot + 1)
                heapq.heappush(self._heap, (entry.run_at, ref))
                if ref not in self._unfinished:
                    self._queue(ref, entry.timetable.time_of(slot))
            for (ref, slot_time), run_at in list(self._extra.items()):
                if run_at <= now and ref not in self._unfinished:
                    del self._extra[ref, slot_time]
                    self._queue(ref, slot_time)

    def _queue(self, ref: str, slot_time: float) -> None:
        self._unfinished.add(ref)
        self._queued.append((ref, slot_time))

    def _start_threads(self) -> None:
        """Add threads in steps, while the queued checks would not otherwise all begin before the next batch."""
        begun = 0
        for step, threads in enumerate(THREADS_BY_STEP, 1):
            queued = len(self._queued)
            if queued > begun * (len(THREADS_BY_STEP) - step):
                for _ in range(min(threads, queued)):
                    self._checks.submit(self._check_queued)
                if threads >= queued:
                    return
            if not queued or self._stopping.wait(STEP_SECONDS):
                return
            begun = queued - len(self._queued)

    def _check_queued(self) -> None:
        while True:
            with self._lock:
                if not self._queued:
                    return
                ref, slot_time = self._queued.popleft()
            self._check(ref, slot_time)

    def _check(self, ref: str, slot_time: float) -> None:
        retry_in = None
        with surviving(f"A check of {ref}"):
            retry_in = self._tick(ref, slot_time)
        with self._lock:
            self._unfinished.remove(ref)
            self._finished.notify()
            if retry_in is not None:
                self._extra[ref, slot_time] = self._clock() + retry_in
