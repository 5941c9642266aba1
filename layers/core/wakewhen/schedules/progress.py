"""How far a watch has got through its schedule: which ticks count, and backoff."""

from msgspec import Struct
from msgspec.structs import replace

from wakewhen.model.limits import CHECK_SECONDS, LONGEST_BACKOFF, LONGEST_BACKOFF_INTERVALS, MINUTE
from wakewhen.schedules.timetable import Timetable

LATENESS = MINUTE + 5
"""How late a healthy timer can be."""
FINAL_CHECK_LEAD = CHECK_SECONDS + 5


class Progress(Struct, frozen=True, array_like=True, omit_defaults=True):
    last_slot: int = -1
    resume_slot: int = 0
    """Earlier slots are skipped. This is how a backoff works."""
    doublings: int = 0
    """How often the gap between checks has been doubled."""
    missed_slot: int | None = None
    """The slot before `last_slot`, if its tick was overtaken and may still arrive."""


def next_check_at(timetable: Timetable, progress: Progress) -> float:
    return timetable.time_of(max(progress.last_slot + 1, progress.resume_slot))


def is_overdue(timetable: Timetable, progress: Progress, now: float) -> bool:
    return now - next_check_at(timetable, progress) > 2 * LATENESS


def claim(timetable: Timetable, progress: Progress, slot: int, now: float) -> Progress | None:
    """Mark a slot as served. Return None if its tick is a duplicate, is stale or falls in a backoff."""
    if now - timetable.time_of(slot) >= max(LATENESS, timetable.interval):
        return None
    if timetable.time_of(progress.last_slot) > now + LATENESS:
        # The clock was set back. Waiting for it to catch up would leave the watch unchecked.
        return replace(progress, last_slot=slot, missed_slot=None, resume_slot=slot)
    if slot < progress.resume_slot:
        return None
    if slot > progress.last_slot:
        return replace(progress, last_slot=slot, missed_slot=slot - 1 if slot - 1 > progress.last_slot else None)
    return replace(progress, missed_slot=None) if slot == progress.missed_slot else None


def longest_gap(timetable: Timetable) -> int:
    return max(LONGEST_BACKOFF, timetable.interval)


def back_off(
    timetable: Timetable, progress: Progress, due: float, now: float, double: bool, wait: float | None
) -> Progress:
    """Put off the check after the one that was due at `due`. `wait` is a Retry-After, in seconds."""
    latest = due + longest_gap(timetable)
    doublings, slot = progress.doublings, progress.resume_slot
    if double:
        doublings = min(doublings + 1, 12)
        doubled = timetable.first_slot_from(due + timetable.interval * min(2**doublings, LONGEST_BACKOFF_INTERVALS))
        slot = max(slot, min(doubled, timetable.slot_at(latest)))
    if wait:
        slot = max(slot, timetable.first_slot_from(min(now + wait, latest)))
    return replace(progress, doublings=doublings, resume_slot=slot)


def skip(timetable: Timetable, progress: Progress, due: float, stride: int) -> Progress:
    """Put the next check `stride` slots after the one that was due at `due`."""
    last = timetable.time_of(timetable.slot_at(due))
    return replace(
        progress, resume_slot=max(progress.resume_slot, timetable.first_slot_from(last + stride * timetable.interval))
    )


def final_check_at(timetable: Timetable, expires_at: float) -> float:
    """When a watch is checked one last time, whatever its slots and backoff say. It leaves time for the check."""
    return round(expires_at - min(FINAL_CHECK_LEAD, timetable.interval / 4), 3)


def recover(timetable: Timetable, progress: Progress, now: float) -> Progress:
    """End a backoff, so that the next slot is served."""
    return replace(progress, doublings=0, resume_slot=min(progress.resume_slot, timetable.slot_at(now) + 1))
