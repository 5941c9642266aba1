"""The heap timer, on a clock that jumps."""

import threading
import time
from collections import Counter

import pytest

from tests.served import eventually
from wakewhen.model.limits import DAY, HOUR
from wakewhen.platforms.local.timer import HeapTimer
from wakewhen.schedules.timetable import Timetable


class Bench:
    def __init__(self):
        self.offset, self.ticks = 0, []
        self.timer = HeapTimer(lambda ref, slot_time: self.ticks.append((ref, slot_time, self.now())), self.now)

    def now(self):
        return time.time() + self.offset

    def add(self, ref, interval, delay):
        timetable = Timetable(self.now() + delay, interval)
        self.timer.set(ref, timetable, timetable.anchor)


@pytest.fixture
def bench():
    bench = Bench()
    bench.timer.start()
    yield bench
    bench.timer.stop(1)


def test_slots_are_ticked_in_turn_and_never_early_until_cleared(bench):
    bench.add("kept", 1, 0.1), bench.add("cleared", 1, 0.1)
    bench.timer.clear("cleared")
    eventually(lambda: len(bench.ticks) >= 2)
    assert {ref for ref, _, _ in bench.ticks} == {"kept"}
    assert all(slot_time <= at + 0.001 for _, slot_time, at in bench.ticks)


def test_after_a_day_asleep_each_watch_is_ticked_once_and_not_all_at_once(bench):
    for n in range(20):
        bench.add(f"w{n}", HOUR, 1800)
    time.sleep(0.3)
    bench.offset = DAY
    eventually(lambda: len(bench.ticks) >= 20)
    assert set(Counter(ref for ref, _, _ in bench.ticks).values()) == {1}
    assert all(at - slot_time < HOUR for _, slot_time, at in bench.ticks)
    assert bench.ticks[-1][2] - bench.ticks[0][2] > 0.2


def test_ticks_go_on_when_the_clock_is_set_back(bench):
    bench.add("w", 1, 0)
    eventually(lambda: bench.ticks)
    bench.offset = -DAY
    eventually(lambda: bench.ticks[-1][1] < time.time() - HOUR)


def test_a_single_tick_comes_once_however_often_it_is_asked_for(bench):
    at = bench.now() + 0.3
    bench.timer.once("w", at), bench.timer.once("w", at), bench.timer.once("later", at + 0.6)
    eventually(lambda: any(ref == "later" for ref, _, _ in bench.ticks))
    assert [tick[:2] for tick in bench.ticks] == [("w", at), ("later", at + 0.6)]
    assert bench.ticks[0][2] >= at


def test_a_tick_that_asks_to_be_repeated_is_repeated_for_the_same_slot():
    slots, at = [], time.time()
    timer = HeapTimer(lambda ref, slot_time: slots.append(slot_time) or (0.1 if len(slots) < 3 else None), time.time)
    timer.set("w", Timetable(at, HOUR), at)
    timer.start()
    eventually(lambda: len(slots) == 3)
    timer.stop(1)
    assert slots == [at] * 3


def test_checks_that_hang_hold_up_neither_other_checks_nor_stopping():
    release, begun, at = threading.Event(), [], time.time()
    timer = HeapTimer(lambda ref, slot_time: begun.append(ref) or (release.wait() and None), time.time)
    for n in range(50):
        timer.set(f"w{n}", Timetable(at + 0.1, HOUR), at + 0.1)
    timer.start()
    eventually(lambda: len(begun) == 50)
    timer.stop(0.05)
    release.set()


def test_stopping_drops_the_checks_that_have_not_begun_and_waits_for_the_rest():
    begun, ended, at = [], [], time.time()
    timer = HeapTimer(lambda ref, slot_time: begun.append(ref) or time.sleep(0.3) or ended.append(ref), time.time)
    for n in range(2000):
        timer.set(f"w{n}", Timetable(at + 0.5, HOUR), at + 0.5)
    timer.start()
    eventually(lambda: begun)
    timer.stop(30)
    assert sorted(ended) == sorted(begun)
    assert len(begun) < 2000
