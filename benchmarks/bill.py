"""The AWS bill, from the calls that the real handlers make and the bytes that they carry."""

import base64
import time
from collections import defaultdict
from collections.abc import Mapping
from functools import partial
from typing import NamedTuple
from unittest import mock

import msgspec

from benchmarks.ledger import size_of
from benchmarks.run import Run, against, show, tool, verify
from benchmarks.served import KEY, page_watch
from benchmarks.site import NEW, Behaviour
from benchmarks.stack import Stack, emulated, resources
from wakewhen.model.limits import DAY, MINUTE
from wakewhen.model.values import Json
from wakewhen.platforms.aws.checks.ticks import Firing
from wakewhen.platforms.aws.wiring import Wiring
from wakewhen.storage.items import PENDING
from wakewhen.storage.layout import LIVE_LANES

Usage = Mapping[str, float]

PER_MILLION = {
    "schedules": 1.0,
    "invocations": 0.20,
    "reads": 0.125,
    "writes": 0.625,
    "queue requests": 0.40,
    "bus events": 1.0,
    "gateway requests": 3.50,
    "log bytes": 0.50 / 1024**3 * 1e6,
}
"""Dollars in us-east-1, with no free tier."""
GB_SECOND = 0.0000133334
GB_MONTH = 0.25 + 0.20
"""Storage, and point-in-time recovery."""
MONTHLY = {"AWS::KMS::Key": 1.0, "AWS::CloudWatch::Alarm": 0.10, "AWS::CloudWatch::Dashboard": 3.0}
METRIC_SERIES, SERIES_MONTH = 8, 0.30
MONTH = 30 * DAY
GOAL = 2.25

# These cannot be counted here, so they are assumed.
CHECK_SECONDS, SWEEP_SECONDS = 0.3, 0.3
IDLE_RECEIVES_A_MINUTE = 2 * 5 * 3
"""Two queues, each with five pollers that wait 20 s."""


class Counted(NamedTuple):
    """For one of each."""

    start: Usage
    quiet: Usage
    quiet_on_new_instance: Usage
    quiet_at_30_s: Usage
    fired: Usage
    empty_sweep: Usage
    sweep_for_a_watch: Usage
    minute_of_waiting: Usage
    stored_bytes: float


def dollars(usage: Usage) -> float:
    return sum(usage.get(unit, 0) * price for unit, price in PER_MILLION.items()) / 1e6


def measure(run: Run) -> None:
    if not (ministack := tool("ministack", "ministack")):
        return
    with emulated(run, ministack) as stack, mock.patch("time.time", _Clock()) as clock:
        counted = _Account(run, stack, clock).count()
    quiet = (counted.quiet, counted.quiet_on_new_instance, counted.quiet_at_30_s)
    verify(all(used["writes"] >= 1 and not used["bus events"] for used in quiet), "each tick is a quiet check")
    verify(counted.fired["bus events"] == 1, "each change reaches the bus")
    rows = {
        "A quiet check, at whole minutes": counted.quiet,
        "The same, on an instance that has not seen the watch": counted.quiet_on_new_instance,
        "A quiet check, at 30 s": counted.quiet_at_30_s,
        "A check that fires, with its dispatch": counted.fired,
        "A start, with its dispatch": counted.start,
        "A minute of waiting": counted.minute_of_waiting,
        "A sweep of an empty stack": counted.empty_sweep,
        "What a watch adds to a sweep": counted.sweep_for_a_watch,
    }
    table = [
        [
            name,
            *(f"{used[unit]:.4g}" for unit in PER_MILLION),
            against(dollars(used) * 1e6, GOAL if used in quiet else None),
        ]
        for name, used in rows.items()
    ]
    title = f"Before Lambda's duration charge. The goal for a million quiet checks is ${GOAL}."
    show(title, ["Each", *PER_MILLION, "$ a million"], table)
    _show_months(counted)


def _show_months(counted: Counted) -> None:
    minutes, stack = MONTH / MINUTE, resources()

    def running(function: str, seconds: float, megabytes: int | None = None) -> float:
        return seconds * (megabytes or int(stack[function]["Properties"]["MemorySize"])) / 1024 * GB_SECOND

    sweeps = dollars(counted.empty_sweep) + running("SweepFunction", SWEEP_SECONDS)
    fixed = sum(MONTHLY.get(resource["Type"], 0) for resource in stack.values()) + METRIC_SERIES * SERIES_MONTH
    fixed += minutes * (sweeps + dollars({"queue requests": IDLE_RECEIVES_A_MINUTE}))
    kept = counted.stored_bytes / 1024**3 * GB_MONTH + minutes * dollars(counted.sweep_for_a_watch)
    waiter = minutes * dollars(counted.minute_of_waiting) + running("WaitFunction", MONTH)
    rows = []
    for watches in (10, 1000, 100_000):
        for interval in (1, 15):
            checks = minutes / interval
            parts = [
                fixed,
                watches * (checks * dollars(counted.quiet_on_new_instance) + 30 * dollars(counted.fired) + kept),
                watches * checks * running("CheckFunction", CHECK_SECONDS, 1024),
            ]
            figures = (*parts, sum(parts), sum(parts) + watches / 10 * waiter)
            rows.append([f"{watches:,}", f"{interval} min", *(f"{figure:,.2f}" for figure in figures)])
    title = (
        f"Dollars a month. Each watch fires once a day, stores {counted.stored_bytes / 1000:.0f} KB, and takes "
        f"{CHECK_SECONDS} s a check. A waiter that never leaves is ${waiter:.2f}."
    )
    last = "With a waiter always on one watch in ten"
    show(title, ["Watches", "Every", "Fixed", "Calls and storage", "Checks' duration", "Total", last], rows)


class _Clock:
    """Stands in for the wall clock, so that slots come without being waited for."""

    def __init__(self) -> None:
        self._real = time.time
        self._ahead = 0.0

    def __call__(self) -> float:
        return self._real() + self._ahead

    def move_to(self, moment: float) -> None:
        self._ahead = moment - self._real()


class _Account:
    """Plays the parts of Scheduler, the queue and the stream."""

    def __init__(self, run: Run, stack: Stack, clock: _Clock) -> None:
        self._run, self._stack, self._clock = run, stack, clock
        self._wiring = Wiring()
        self._wiring.service().organisations.create("bench", secret=KEY)

    def count(self) -> Counted:
        usage, pages = self._stack.usage, self._run.site.pages
        empty_sweep = _each(usage(self._sweep_every_lane), len(LIVE_LANES))
        quiet: list[Json] = []
        start = _each(usage(lambda: quiet.extend(self._start(pages, "etag", MINUTE))), pages)
        stored = sum(size_of(row) + 100 for row in self._stack.ledger.rows.values() if row) / pages
        self._stack.forget()
        on_new_instance, again = (_each(usage(partial(self._fire, quiet)), pages) for _ in range(2))
        sweep = _each(usage(self._sweep_every_lane), len(LIVE_LANES))
        added = _each({unit: amount - empty_sweep[unit] for unit, amount in sweep.items()}, pages)

        changing = self._start(pages, "text", MINUTE)
        fired = _each(usage(partial(self._fire, changing)), pages)
        frequent = self._start(1, "etag", 30)
        self._fire(frequent)
        at_30_s = _each(usage(partial(self._fire, frequent)), 10)
        return Counted(
            start, again, on_new_instance, at_30_s, fired, empty_sweep, added, self._waiting(quiet[0]), stored
        )

    def _start(self, watches: int, behaviour: Behaviour, interval: int) -> list[Json]:
        urls = self._run.site.urls(watches, behaviour, NEW)
        started = [self._stack.call("POST", "/v1/watches", page_watch(url, interval)) for url in urls]
        self._dispatch()
        return started

    def _fire(self, started: list[Json]) -> None:
        """One firing of each watch's schedule, and all that follows from it."""
        begin = time.time() + 10 * MINUTE
        for watch in started:
            # Reading this is the benchmark's need, and not the stack's.
            used = self._stack.ledger.used.copy()
            firing = Firing(watch["ref"], self._wiring.watches.latest_definition(watch["ref"]).schedule)
            self._stack.ledger.used = used
            self._clock.move_to(firing.grid.time_of(firing.grid.slot_at(begin) + 1))
            used["schedules"] += 1
            self._stack.invoke("check", msgspec.to_builtins(firing))
            for tick in firing.ticks(time.time()) if firing.lead else ():
                self._clock.move_to(tick.time)
                self._stack.invoke("check", {"Records": [{"body": msgspec.json.encode(tick)}]})
            self._dispatch()

    def _dispatch(self) -> None:
        for row in [row for row in self._stack.ledger.rows.values() if row.get("l") == {"S": PENDING}]:
            image = {**row, "b": {"B": base64.b64encode(row["b"]["B"]).decode()}}
            self._stack.invoke("dispatch", {"Records": [{"dynamodb": {"NewImage": image, "SequenceNumber": "1"}}]})

    def _sweep_every_lane(self) -> None:
        begin = time.time()
        for minute in range(len(LIVE_LANES)):
            self._clock.move_to(begin + minute * MINUTE)
            # No watch may look overdue only because the clock was moved.
            with mock.patch("wakewhen.events.sweep.is_overdue", return_value=False):
                self._stack.invoke("sweep", {})

    def _waiting(self, watch: Json) -> Usage:
        """A long poll of 50 s, asked again as it ends, from the difference between a short one and a longer."""
        longer = self._run.size(11, 2)
        short, long = (
            self._stack.usage(partial(self._stack.call, "GET", f"/m/{watch['monitor']}?timeout={seconds}"))
            for seconds in (1, longer)
        )
        poll = {unit: short[unit] + (long[unit] - short[unit]) * 49 / (longer - 1) for unit in long}
        return _each(poll, 50 / MINUTE)


def _each(usage: Usage, among: float) -> Usage:
    return defaultdict(float, {unit: amount / among for unit, amount in usage.items()})
