"""The AWS bill, from the calls that the real handlers make and the bytes that they carry."""

import base64
import statistics
import time
from collections import defaultdict
from functools import partial
from typing import NamedTuple
from unittest import mock

import msgspec

from benchmarks import prices
from benchmarks.ledger import size_of
from benchmarks.prices import PER_MILLION, QuietCheck, Usage, dollars, duration
from benchmarks.run import Run, against, show, tool, verify
from benchmarks.served import KEY, page_watch
from benchmarks.site import NEW, Behaviour
from benchmarks.stack import Stack, emulated, resources
from wakewhen.model.limits import DAY, MINUTE
from wakewhen.model.values import Json
from wakewhen.platforms.aws.ticks import TICKS_PER_FIRING, Tick
from wakewhen.platforms.aws.wiring import Wiring
from wakewhen.storage.items import PENDING
from wakewhen.storage.layout import LIVE_LANES

METRIC_SERIES = 7
"""DroppedTicks and WaitersTurnedAway are left out: a series is billed only for the hours in which it is written."""
MONTH = 30 * DAY
GOAL = 2.50
SWEEP_SECONDS = 0.3
"""Assumed."""


class Counted(NamedTuple):
    """For one of each."""

    start: Usage
    quiet: Usage
    quiet_on_new_instance: Usage
    cpu_seconds: float
    fired: Usage
    empty_sweep: Usage
    sweep_for_a_watch: Usage
    minute_of_waiting: Usage
    stored_bytes: float


def measure(run: Run) -> None:
    if not (ministack := tool("ministack", "ministack")):
        return
    with emulated(run, ministack) as stack, mock.patch("time.time", _Clock()) as clock:
        counted = _Account(run, stack, clock).count()
    quiet = (counted.quiet, counted.quiet_on_new_instance)
    verify(all(used["writes"] >= 1 and not used["bus events"] for used in quiet), "each tick is a quiet check")
    verify(counted.fired["bus events"] == 1, "each change reaches the bus")
    # The dearer of the two, since which instance gets a tick is a matter of chance.
    check = QuietCheck(counted.quiet_on_new_instance, counted.cpu_seconds)
    _show_quiet_checks(check)
    _show_months(counted, check)
    rows = {
        "A quiet check, in a batch of one": counted.quiet,
        "The same, on an instance that has not seen the watch": counted.quiet_on_new_instance,
        "A check that fires, with its dispatch": counted.fired,
        "A start, with its dispatch": counted.start,
        "A minute of waiting": counted.minute_of_waiting,
        "A sweep of an empty stack": counted.empty_sweep,
        "What a watch adds to a sweep": counted.sweep_for_a_watch,
    }
    units = [unit for unit in PER_MILLION if unit != "schedules"]
    table = [
        [name, *(f"{used[unit]:.4g}" for unit in units), f"{dollars(used) * 1e6:.2f}"] for name, used in rows.items()
    ]
    show("Counted calls, without the timer and Lambda's duration charge.", ["Each", *units, "$ a million"], table)


def _each_minute(check: QuietCheck, watches: int, batch: float | None = None) -> dict[str, float]:
    rate = watches / MINUTE
    return check.queued(rate, batch or prices.batch_size(rate), TICKS_PER_FIRING)


def _show_quiet_checks(check: QuietCheck) -> None:
    cases = {
        "1,000 watches": _each_minute(check, 1000),
        "1,000 watches, if batches held only 5": _each_minute(check, 1000, batch=5),
        "300 watches": _each_minute(check, 300),
        "10 watches": _each_minute(check, 10),
        "With no queue: a firing for each check": check.alone(),
    }
    rows = [
        [name, *(f"{part * 1e6:.2f}" for part in parts.values()), against(sum(parts.values()) * 1e6, GOAL)]
        for name, parts in cases.items()
    ]
    title = (
        f"Dollars for a million quiet checks of one-minute watches, on sites that take {prices.SITE_SECONDS} s. "
        f"A check took {check.cpu_seconds * 1000:.1f} ms of CPU. The goal is ${GOAL:.2f}, at 1,000 watches."
    )
    show(title, ["", *check.alone(), "Total"], rows)


def _show_months(counted: Counted, check: QuietCheck) -> None:
    minutes, stack = MONTH / MINUTE, resources()

    def running(function: str, seconds: float) -> float:
        return duration(seconds, int(stack[function]["Properties"]["MemorySize"]))

    fixed = sum(prices.MONTHLY.get(resource["Type"], 0) for resource in stack.values())
    fixed += METRIC_SERIES * prices.SERIES_MONTH + 2 * MONTH * dollars({"queue requests": prices.IDLE_RECEIVES})
    fixed += minutes * (dollars(counted.empty_sweep) + running("SweepFunction", SWEEP_SECONDS))
    kept = counted.stored_bytes / 1024**3 * prices.GB_MONTH + minutes * dollars(counted.sweep_for_a_watch)
    waiter = minutes * dollars(counted.minute_of_waiting) + running("WaitFunction", MONTH)
    rows = []
    for watches in (10, 1000, 100_000):
        for interval, each in ((1, _each_minute(check, watches)), (15, check.alone())):
            parts = [
                fixed,
                watches * minutes / interval * sum(each.values()),
                watches * (30 * dollars(counted.fired) + kept),
            ]
            figures = (*parts, sum(parts), sum(parts) + watches / 10 * waiter)
            rows.append([f"{watches:,}", f"{interval} min", *(f"{figure:,.2f}" for figure in figures)])
    title = (
        f"Dollars a month. Each watch fires once a day and stores {counted.stored_bytes / 1000:.0f} KB. "
        f"A waiter that never leaves is ${waiter:.2f}."
    )
    last = "With a waiter always on one watch in ten"
    show(title, ["Watches", "Every", "Fixed", "Checks", "Events and storage", "Total", last], rows)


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
    """Plays the parts of the queue and the stream."""

    def __init__(self, run: Run, stack: Stack, clock: _Clock) -> None:
        self._run, self._stack, self._clock = run, stack, clock
        self._wiring = Wiring()
        self._cpu_seconds: list[float] = []
        self._wiring.service().organisations.create("bench", secret=KEY)

    def count(self) -> Counted:
        usage, pages = self._stack.usage, self._run.site.pages
        empty_sweep = _each(usage(self._sweep_every_lane), len(LIVE_LANES))
        quiet: list[Json] = []
        start = _each(usage(lambda: quiet.extend(self._start(pages, "etag"))), pages)
        stored = sum(size_of(row) + 100 for row in self._stack.ledger.rows.values() if row) / pages
        self._stack.forget()
        on_new_instance, again = (_each(usage(partial(self._fire, quiet)), pages) for _ in range(2))
        cpu = statistics.median(self._cpu_seconds)
        sweep = _each(usage(self._sweep_every_lane), len(LIVE_LANES))
        added = _each({unit: amount - empty_sweep[unit] for unit, amount in sweep.items()}, pages)

        # Without a selector, text that changes with every request would be ignored as noise.
        changing = self._start(pages, "text", "#bench-stock")
        fired = _each(usage(partial(self._fire, changing)), pages)
        return Counted(start, again, on_new_instance, cpu, fired, empty_sweep, added, self._waiting(quiet[0]), stored)

    def _start(self, watches: int, behaviour: Behaviour, selector: str | None = None) -> list[Json]:
        urls = self._run.site.urls(watches, behaviour, NEW)
        started = [self._stack.call("POST", "/v1/watches", page_watch(url, MINUTE, selector)) for url in urls]
        self._dispatch()
        return started

    def _fire(self, started: list[Json]) -> None:
        """One tick of each watch, and all that follows from it."""
        begin = time.time() + 10 * MINUTE
        for watch in started:
            # Reading this is the benchmark's need, and not the stack's.
            used = self._stack.ledger.used.copy()
            schedule = self._wiring.watches.latest_definition(watch["ref"]).schedule
            self._stack.ledger.used = used
            tick = Tick(watch["ref"], schedule.time_of(schedule.slot_at(begin) + 1), schedule.interval)
            self._clock.move_to(tick.time)
            began = time.process_time()
            self._stack.invoke("check", {"Records": [{"messageId": "1", "body": msgspec.json.encode(tick)}]})
            self._cpu_seconds.append(time.process_time() - began)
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
