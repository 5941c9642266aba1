"""A schedule of evenly spaced slots."""

from msgspec import Struct

from wakewhen.model.limits import MINUTE


class Timetable(Struct, frozen=True):
    """Slot n falls at `anchor + n * interval`, in seconds since the epoch."""

    anchor: float
    interval: int

    def time_of(self, slot: int) -> float:
        return self.anchor + slot * self.interval

    def slot_at(self, time: float) -> int:
        """The last slot that falls no later than `time`, give or take the millisecond to which times are kept."""
        return int((time - self.anchor + 0.001) // self.interval)

    def first_slot_from(self, time: float) -> int:
        """The first slot that falls no earlier than `time`."""
        return self.slot_at(time - 0.003) + 1


def plan(now: float, interval: int, chance: float) -> Timetable:
    """Slot 0 comes a little early, by `chance` (0 to 1), so that watches started together are spread out."""
    anchor = now + interval - 0.8 * chance * min(interval, MINUTE)
    # Whole minutes are ticked by an EventBridge schedule, which starts on a whole second.
    return Timetable(round(anchor, 3) if interval % MINUTE else float(int(anchor)), interval)
