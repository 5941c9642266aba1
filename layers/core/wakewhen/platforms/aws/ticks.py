"""Turns a timetable into ticks, using schedules that count whole minutes and a queue that delays by seconds.

For cron, or a long interval of whole minutes, each firing is one tick. Otherwise a firing queues the ticks of
one period, and `check` receives those of many watches in a batch. A firing's ticks start a minute after it, so that
none is late because the firing was. No tick ever queues another: Lambda cuts such a chain.
"""

import math
from datetime import datetime

from msgspec import Struct

from wakewhen.model.limits import MINUTE
from wakewhen.schedules.timetable import Timetable

SCHEDULED_TIME = "<aws.scheduler.scheduled-time>"
"""Scheduler puts a firing's own time in place of this."""

START_MARGIN = 10
"""A schedule starts at least this far ahead, so that it exists by the time of its first firing."""

TICKS_PER_FIRING = 10
"""One SendMessageBatch."""

LONGEST_PERIOD = 13 * MINUTE
"""With the minute's lead and the start margin, this is within SQS's longest delay of 15 minutes."""

LONGEST_BATCHED_INTERVAL = 2 * MINUTE
"""Beyond this a firing has too few ticks to pay for the queue, unless the interval needs its precision."""

LONGEST_BATCHING = 20
"""Lambda can hold a message this long while it fills a batch from a quiet queue, whatever the batching window."""


class Tick(Struct, frozen=True, tag="tick"):
    ref: str
    time: float
    interval: int = 0


class Firing(Struct, frozen=True, tag="firing"):
    """The input of a watch's schedule."""

    ref: str
    timetable: Timetable
    scheduled: str = SCHEDULED_TIME
    start: int | None = None
    """The first firing of a schedule that queues its ticks. Those made by earlier versions start from the anchor."""

    @classmethod
    def of_new_schedule(cls, ref: str, timetable: Timetable, now: float) -> "Firing":
        queues = not timetable.cron and (timetable.interval % MINUTE or timetable.interval <= LONGEST_BATCHED_INTERVAL)
        return cls(ref, timetable, start=math.ceil(now + START_MARGIN) if queues else None)

    @property
    def lead(self) -> int:
        """How long after a firing its ticks begin. At 0, the firing is itself the tick."""
        return MINUTE if self.start or self.timetable.interval % MINUTE else 0

    @property
    def grid(self) -> Timetable:
        """When the schedule fires."""
        if not self.lead:
            return self.timetable
        minutes = max(self.timetable.interval * TICKS_PER_FIRING // MINUTE, 1)
        return Timetable(self.start or math.floor(self.timetable.anchor), min(minutes * MINUTE, LONGEST_PERIOD))

    def first(self, due: float, now: float) -> tuple[float, list[Tick]]:
        """Return when a schedule made now starts, and the ticks from `due` on that it starts too late for."""
        if self.timetable.cron:
            start = now + START_MARGIN
            times = {due, self.timetable.time_of(self.timetable.first_slot_from(max(due, now)))}
            return start, [Tick(self.ref, time, self.timetable.interval) for time in sorted(times) if time <= start]
        start = self.start or self.grid.time_of(self.grid.slot_at(now + START_MARGIN) + 1)
        covered = start + self.lead
        if due >= covered:
            return start, []
        return start, [Tick(self.ref, due, self.timetable.interval), *self._after(max(due, now), covered)]

    def ticks(self, now: float) -> list[Tick]:
        """Return the ticks that this firing stands for. One sent by hand has no time, and counts as the latest."""
        # Scheduler is precise to the minute, so the time that it gives may have lost its seconds.
        latest = now if self.scheduled == SCHEDULED_TIME else datetime.fromisoformat(self.scheduled).timestamp() + 59
        if self.timetable.cron:
            # Scheduler's expression can also fire where the watch's has no slot.
            slot = self.timetable.slot_at(latest)
            tick = Tick(self.ref, self.timetable.time_of(slot), self.timetable.interval)
            return [tick] if slot >= 0 and latest - tick.time < tick.interval else []
        begin = self.grid.time_of(self.grid.slot_at(latest)) + self.lead
        return self._after(begin - 0.002, begin + self.grid.interval)

    def _after(self, begin: float, end: float) -> list[Tick]:
        """The ticks strictly between two times."""
        slots = range(self.timetable.slot_at(begin) + 1, self.timetable.slot_at(end - 0.002) + 1)
        return [Tick(self.ref, self.timetable.time_of(slot), self.timetable.interval) for slot in slots]
