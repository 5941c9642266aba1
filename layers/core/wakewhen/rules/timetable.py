"""When a watch is checked: its slots, which ticks count, and backoff."""

from msgspec.structs import replace

from wakewhen.model.limits import LONGEST_BACKOFF, MINUTE
from wakewhen.model.state import State
from wakewhen.model.watch import Timetable

LATENESS = MINUTE + 5
"""How late a healthy timer can be."""


def plan(now: float, interval: int, chance: float) -> Timetable:
    """Slot 0 comes a little early, by `chance` (0 to 1), so that watches started together are spread out."""
    anchor = now + interval - 0.8 * chance * min(interval, MINUTE)
    # Whole minutes are ticked by a schedule, which starts on a whole second.
    return Timetable(round(anchor, 3) if interval % MINUTE else float(int(anchor)), interval)


def next_check_at(timetable: Timetable, state: State) -> float:
    return timetable.time_of(max(state.last_slot + 1, state.resume_slot))


def is_overdue(timetable: Timetable, state: State, now: float) -> bool:
    return state.status == "active" and now - next_check_at(timetable, state) > 2 * LATENESS


def claim(timetable: Timetable, state: State, slot: int, now: float) -> State | None:
    """The state with this slot served, or None if its tick is a duplicate, is stale or falls in a backoff."""
    if state.status != "active" or now - timetable.time_of(slot) >= max(LATENESS, timetable.interval):
        return None
    if timetable.time_of(state.last_slot) > now + LATENESS:
        # The clock was set back. Waiting for it to catch up would leave the watch blind.
        return replace(state, last_slot=slot, passed_over=None, resume_slot=slot)
    if slot < state.resume_slot:
        return None
    if slot > state.last_slot:
        return replace(state, last_slot=slot, passed_over=slot - 1 if slot - 1 > state.last_slot else None)
    return replace(state, passed_over=None) if slot == state.passed_over else None


def longest_gap(timetable: Timetable) -> int:
    return max(LONGEST_BACKOFF, timetable.interval)


def back_off(timetable: Timetable, state: State, began: float, now: float, double: bool, wait: float | None) -> State:
    """After a check that was due at `began`, double the gap if told to, and keep a Retry-After of `wait` seconds."""
    latest = began + longest_gap(timetable)
    doublings, slot = state.doublings, state.resume_slot
    if double:
        doublings = min(doublings + 1, 12)
        doubled = _first_from(timetable, began + timetable.interval * 2**doublings)
        slot = max(slot, min(doubled, timetable.slot_at(latest)))
    if wait:
        slot = max(slot, _first_from(timetable, min(now + wait, latest)))
    return replace(state, doublings=doublings, resume_slot=slot)


def recover(timetable: Timetable, state: State, now: float) -> State:
    """End a backoff: the next slot is served again."""
    return replace(state, doublings=0, resume_slot=min(state.resume_slot, timetable.slot_at(now) + 1))


def _first_from(timetable: Timetable, time: float) -> int:
    return timetable.slot_at(time - 0.003) + 1
