"""A watch's schedule, as numbered slots in time: at an interval, by a cron expression, or none."""

import math

from msgspec import Struct

from wakewhen.model.limits import MINUTE


class Timetable(Struct, frozen=True, omit_defaults=True):
    """Times are seconds since the epoch.

    With an interval alone, slot n falls at `anchor + n * interval`. With `cron`, a slot's number is its minute since
    the epoch, and a number between two slots stands for the later one. With an interval of 0 there are no slots.
    """

    anchor: float
    interval: int
    """With `cron`, the shortest gap between two slots."""
    cron: str | None = None
    time_zone: str = "UTC"

    def time_of(self, slot: int) -> float:
        if not self.interval:
            return math.inf
        if self.cron is None:
            return self.anchor + slot * self.interval
        return self.anchor if slot < 0 else self._firing(max(slot * MINUTE - 1, self.anchor), reverse=False)

    def slot_at(self, time: float) -> int:
        """The last slot that falls no later than `time`, give or take the millisecond to which times are kept."""
        if not self.interval:
            return -1
        if self.cron is None:
            return int((time - self.anchor + 0.001) // self.interval)
        last = self._firing(math.floor(time + 0.001) + 1, reverse=True)
        return int(last // MINUTE) if self.anchor < last < math.inf else -1

    def first_slot_from(self, time: float) -> int:
        """The first slot that falls no earlier than `time`."""
        return self.slot_at(time - 0.003) + 1

    def _firing(self, time: float, reverse: bool) -> float:
        # Imported here so that a watch with an interval does not load it.
        from wakewhen.schedules.cron import firings

        return next(firings(self.cron or "", self.time_zone, time, reverse), math.inf)


NEVER = Timetable(0, 0)


def plan(now: float, interval: int, chance: float) -> Timetable:
    """Slot 0 comes a little early, by `chance` (0 to 1), so that watches started together are spread out."""
    anchor = now + interval - 0.8 * chance * min(interval, MINUTE)
    # Whole minutes are ticked by an EventBridge schedule, which starts on a whole second.
    return Timetable(round(anchor, 3) if interval % MINUTE else float(int(anchor)), interval)
