"""The timer and the check function, against a Scheduler and a queue that are as unreliable as AWS allows."""

import heapq
import itertools
import json
import random
import re
from contextlib import closing
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest

from wakewhen.accounts.records import Owner
from wakewhen.conditions.spec import Condition, ConditionSet
from wakewhen.content.page import Page
from wakewhen.model.limits import DAY, HOUR, MINUTE
from wakewhen.model.settings import Settings
from wakewhen.platforms.aws.checks.handler import CheckHandler
from wakewhen.platforms.aws.checks.timer import SchedulerTimer
from wakewhen.platforms.aws.queues import TickQueue
from wakewhen.platforms.local.sqlite import SqliteStore
from wakewhen.schedules.timetable import plan
from wakewhen.sources.registry import build_sources
from wakewhen.sources.spec import PageSource
from wakewhen.watches.checking.check import Checker
from wakewhen.watches.definition import Definition
from wakewhen.watches.repository import Watches
from wakewhen.watches.state import new_state
from wakewhen.watches.update import Update

REF = "m-1a2b3c4d"
SOURCE = PageSource("https://shop.example/lamp")
SPEC = ConditionSet((Condition("text", "content_changed"),))


class Simulation:
    """Every firing and message comes one to three times, each up to 59 s late, so they also overtake each other."""

    exceptions = SimpleNamespace(ConflictException=FileExistsError)

    def __init__(self, store, interval, seed, drops_seconds):
        self.random = random.Random(seed)
        self.now = 1_798_880_400 + self.random.uniform(0, HOUR)
        self.timetable = plan(self.now, interval, self.random.random())
        self.slots, self.firings = [], 0
        self._drops_seconds = drops_seconds
        self._pending, self._order, self._schedule = [], itertools.count(), None

        def clock():
            return self.now

        watches, queue = Watches(store, clock), TickQueue("ticks")
        definition = Definition(REF, Owner("acme", "admin", "key"), "lamp", self.now, SOURCE, self.timetable, SPEC)
        watches.create(definition, Update(new_state("", self.now + 30 * DAY)), quota=1)
        sources = build_sources(store, clock, Settings(), web=self, sandbox=None, apps=None, vault=None)
        self._checker = Checker(watches, sources, None, self, self, clock)
        self._check = CheckHandler(self, queue, clock)
        self.timer = SchedulerTimer("group", "check", "role", queue, clock)

    def tick(self, ref, time):
        assert time <= self.now
        self._slot = self.timetable.slot_at(time)
        self._checker.tick(ref, time)

    def fetch(self, request):
        return Page(request.url, 304)

    def checked(self, ref, seconds, lateness, triggers, failure):
        self.slots.append(self._slot)

    def send_message_batch(self, **request):
        assert len(request["Entries"]) <= 10
        for entry in request["Entries"]:
            assert 0 <= entry["DelaySeconds"] <= 900
            self._deliver(self.now + entry["DelaySeconds"], {"Records": [{"body": entry["MessageBody"]}]})
        return {}

    def create_schedule(self, **schedule):
        """One that replaces another stops that one's firings."""
        assert schedule["StartDate"].timestamp() > self.now
        self._schedule = schedule
        self._at(schedule["StartDate"].timestamp(), self._fire, schedule)

    def run(self, seconds):
        end = self.now + seconds
        while self._pending[0][0] < end:
            self.now, _, action, argument = heapq.heappop(self._pending)
            action(argument)
        self.now = end

    def _fire(self, schedule):
        if schedule is not self._schedule:
            return
        self.firings += 1
        time = datetime.fromtimestamp(self.now, UTC).strftime(
            f"%Y-%m-%dT%H:%M:{'00' if self._drops_seconds else '%S'}Z"
        )
        self._deliver(self.now, json.loads(schedule["Target"]["Input"].replace("<aws.scheduler.scheduled-time>", time)))
        rate = re.fullmatch(r"rate\((?:1 minute|([2-9]|[1-9]\d+) minutes)\)", schedule["ScheduleExpression"])
        self._at(self.now + int(rate[1] or 1) * MINUTE, self._fire, schedule)

    def _deliver(self, time, event):
        for _ in range(self.random.choice([1, 1, 2, 3])):
            late = self.random.choice([0, 59, self.random.uniform(0, 59)])
            self._at(time + late, lambda event: self._check(event, None), event)

    def _at(self, time, action, argument):
        heapq.heappush(self._pending, (time, next(self._order), action, argument))


@pytest.fixture
def simulate(tmp_path, monkeypatch):
    with closing(SqliteStore(tmp_path / "db")) as store:

        def simulate(interval, seed=0, drops_seconds=False):
            simulation = Simulation(store, interval, seed, drops_seconds)
            for module in ("checks.timer", "queues"):
                monkeypatch.setattr(f"wakewhen.platforms.aws.{module}.client", lambda _: simulation)
            simulation.timer.set(REF, simulation.timetable, simulation.timetable.time_of(0))
            return simulation

        yield simulate


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("interval", [30, 31, 45, 60, 90, 120, 180, 779, 3600, 3630])
def test_each_slot_is_checked_once(simulate, interval, seed):
    simulation = simulate(interval, seed, drops_seconds=seed % 2)
    simulation.run(203 * interval)
    assert sorted(slot for slot in simulation.slots if slot < 200) == list(range(200))


@pytest.mark.parametrize("interval", [30, 45, 60, 90, 3600])
def test_setting_the_timer_again_loses_and_repeats_nothing(simulate, interval):
    simulation = simulate(interval)
    for _ in range(60):
        simulation.run(simulation.random.uniform(0, 5 * interval))
        times = simulation.timetable
        simulation.timer.set(REF, times, times.time_of(max(times.slot_at(simulation.now), 0)))
    assert sorted(simulation.slots)[:100] == list(range(100))


@pytest.mark.parametrize(("interval", "most"), [(30, 289), (60, 145), (120, 111), (180, 480), (3600, 24), (3630, 111)])
def test_a_day_takes_few_firings(simulate, interval, most):
    simulation = simulate(interval)
    simulation.run(DAY)
    assert most - 2 <= simulation.firings <= most
