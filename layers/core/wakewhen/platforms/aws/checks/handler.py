"""What invokes the `check` function: a schedule's firing, a batch of ticks, or a request from `api` or `mcp`."""

import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import msgspec

from wakewhen.model.times import Clock
from wakewhen.platforms.aws import metrics
from wakewhen.platforms.aws.batches import ENTRIES_PER_CALL
from wakewhen.platforms.aws.checks.runner import CheckRequest, answer
from wakewhen.platforms.aws.queues import TickQueue
from wakewhen.platforms.aws.ticks import LONGEST_BATCHING, Firing, Tick
from wakewhen.schedules.progress import LATENESS
from wakewhen.watches.checking.check import Checker


class CheckHandler:
    def __init__(self, checker: Checker, queue: TickQueue, clock: Clock) -> None:
        self._checker = checker
        self._queue = queue
        self._clock = clock
        self._threads = ThreadPoolExecutor(ENTRIES_PER_CALL)

    def __call__(self, event: dict[str, Any], context: object) -> Any:
        if "Records" in event:
            return self._run_batch(event["Records"])
        request: Firing | CheckRequest = msgspec.convert(event, Firing | CheckRequest)
        if not isinstance(request, Firing):
            return answer(self._checker, request)
        now = self._clock()
        if request.lead:
            self._queue.add(request.ticks(now), now)
        else:
            for tick in request.ticks(now):
                self._run(tick)
        return None

    def _run_batch(self, records: list[dict[str, Any]]) -> dict[str, Any]:
        """Run each tick in its own thread, so that the checks wait for their sites together and commit separately."""
        runs = [self._threads.submit(self._run_message, record["body"]) for record in records]
        failures = []
        for record, run in zip(records, runs, strict=True):
            if error := run.exception():
                metrics.record_fault(error)
                failures.append({"itemIdentifier": record["messageId"]})
        return {"batchItemFailures": failures}

    def _run_message(self, body: str) -> None:
        tick = msgspec.json.decode(body, type=Tick)
        if (early := tick.time - self._clock()) > 0:
            time.sleep(min(early, LONGEST_BATCHING))
        self._run(tick)

    def _run(self, tick: Tick) -> None:
        # The checker skips a tick that is this late, and would leave no trace of it.
        if self._clock() - tick.time >= max(LATENESS, tick.interval):
            metrics.record({"DroppedTicks": 1}, ref=tick.ref)
        self._checker.tick(tick.ref, tick.time)
