"""What invokes the `check` function: a schedule's firing, a queued tick, or a request from `api` or `mcp`."""

from dataclasses import dataclass
from typing import Any

import msgspec

from wakewhen.model.times import Clock
from wakewhen.platforms.aws.checks.runner import CheckRequest, answer
from wakewhen.platforms.aws.checks.ticks import Firing, Tick
from wakewhen.platforms.aws.queues import TickQueue
from wakewhen.watches.check import Checker


@dataclass(frozen=True)
class CheckHandler:
    checker: Checker
    queue: TickQueue
    clock: Clock

    def __call__(self, event: dict[str, Any], context: object) -> Any:
        if "Records" in event:
            # The queue hands over one tick at a time, so a batch never fails in part.
            self._run([msgspec.json.decode(record["body"], type=Tick) for record in event["Records"]])
            return None
        request: Firing | CheckRequest = msgspec.convert(event, Firing | CheckRequest)
        if not isinstance(request, Firing):
            return answer(self.checker, request)
        now = self.clock()
        if request.lead:
            self.queue.add(request.ticks(now), now)
        else:
            self._run(request.ticks(now))
        return None

    def _run(self, ticks: list[Tick]) -> None:
        for tick in ticks:
            self.checker.tick(tick.ref, tick.time)
