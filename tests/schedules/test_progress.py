"""Slots and which ticks count."""

import random

import pytest

from wakewhen.schedules.progress import Progress, claim
from wakewhen.schedules.timetable import plan


def served(timetable, ticks):
    """The slots that were checked, given ticks as (time, slot)."""
    state, slots = Progress(), []
    for now, slot in ticks:
        if claimed := claim(timetable, state, slot, now):
            state = claimed
            slots.append(slot)
    return slots


@pytest.mark.parametrize("interval", [30, 45, 60, 90, 3600])
def test_each_slot_is_served_once_however_its_ticks_come(interval):
    chance = random.Random(interval)
    timetable = plan(1_800_000_000.5, interval, chance.random())
    slots = [slot for slot in range(2000) for _ in range(chance.randint(1, 3))]
    ticks = sorted((timetable.time_of(slot) + chance.uniform(0, 59), slot) for slot in slots)
    assert sorted(served(timetable, ticks)) == list(range(2000))


def test_ticks_held_up_by_an_outage_are_not_made_up():
    timetable = plan(0, 60, 0)
    assert served(timetable, [(timetable.time_of(100) + 10, slot) for slot in range(101)]) == [100]


def test_checks_go_on_when_the_clock_is_set_back():
    timetable = plan(100_000, 60, 0)
    assert served(timetable, [(timetable.time_of(slot), slot) for slot in (5, -900, -900, -899)]) == [5, -900, -899]


@pytest.mark.parametrize("interval", [1, 30, 3600])
def test_first_checks_are_spread_out_and_never_later_than_the_interval(interval):
    gaps = [plan(1000.0, interval, chance / 10).anchor - 1000 for chance in range(11)]
    assert len(set(gaps)) == 11
    assert min(gaps) > 0
    assert max(gaps) == interval
