"""What invokes the `check` function: a schedule's firing, a queued tick, or a request from `api` or `mcp`."""

from dataclasses import dataclass
from typing import Any

import msgspec

from wakewhen.aws.examiner import CheckNow, Trial, answer
from wakewhen.aws.queues import TickQueue
from wakewhen.aws.ticks import Firing, Tick
from wakewhen.ports import Clock
from wakewhen.service.check import Checking


@dataclass(frozen=True)
class CheckHandler:
    checking: Checking
    queue: TickQueue
    clock: Clock

    def __call__(self, event: dict[str, Any], context: object) -> Any:
        if "Records" in event:
            # The queue hands over one tick at a time, so a batch never fails in part.
            self._run([msgspec.json.decode(record["body"], type=Tick) for record in event["Records"]])
            return None
        request: Firing | Trial | CheckNow = msgspec.convert(event, Firing | Trial | CheckNow)
        if not isinstance(request, Firing):
            return answer(self.checking, request)
        now = self.clock()
        if request.lead:
            self.queue.add(request.ticks(now), now)
        else:
            self._run(request.ticks(now))
        return None

    def _run(self, ticks: list[Tick]) -> None:
        for tick in ticks:
            self.checking.tick(tick.ref, tick.time)
