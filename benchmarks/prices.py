"""AWS's prices, and what a quiet check costs at them."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from benchmarks.stack import resources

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
SERIES_MONTH = 0.30
MEGABYTES_FOR_A_CPU = 1769

# These cannot be counted here, so they are assumed.
SITE_SECONDS = 0.3
FIRING_SECONDS = 0.05
TABLE_SECONDS = 0.01
"""A check's read and its write."""
POLLERS, POLL_SECONDS = 5, 20
"""Lambda's long polls of one queue. Each poller fills its own batch."""
IDLE_RECEIVES = POLLERS / POLL_SECONDS

CHECK_MEGABYTES = 1024


def dollars(usage: Usage) -> float:
    return sum(usage.get(unit, 0) * price for unit, price in PER_MILLION.items()) / 1e6


def duration(seconds: float, megabytes: float = CHECK_MEGABYTES) -> float:
    return seconds * megabytes / 1024 * GB_SECOND


def batch_size(rate: float) -> float:
    """How many ticks a poller gathers in the template's batching window, at this many ticks a second."""
    source = resources()["CheckFunction"]["Properties"]["Events"]["Ticks"]["Properties"]
    return min(max(rate * int(source["MaximumBatchingWindowInSeconds"]) / POLLERS, 1), int(source["BatchSize"]))


def receives_for_a_tick(rate: float) -> float:
    """The receives beyond an idle queue's. A poll ends with one message, which is the worst case, or with none."""
    return (rate / -math.expm1(-rate / IDLE_RECEIVES) - IDLE_RECEIVES) / rate


class QuietCheck(NamedTuple):
    """Each method returns the dollars of one check, by what they pay for."""

    calls: Usage
    """Its reads, writes and log line."""
    cpu_seconds: float

    def alone(self) -> dict[str, float]:
        """When each firing of its schedule is one check."""
        return {"Schedule": dollars({"schedules": 1}), "Queue": 0, **self._running(1)}

    def queued(self, rate: float, batch: float, ticks_a_firing: int) -> dict[str, float]:
        firing = dollars({"schedules": 1, "invocations": 1}) + duration(FIRING_SECONDS)
        requests = 1 / ticks_a_firing + receives_for_a_tick(rate) + 1 / batch
        queue = dollars({"queue requests": requests})
        return {"Schedule": firing / ticks_a_firing, "Queue": queue, **self._running(batch)}

    def _running(self, batch: float) -> dict[str, float]:
        """A batch waits once for its sites, but each of its checks needs its own CPU time."""
        seconds = SITE_SECONDS + TABLE_SECONDS + batch * self.cpu_seconds * MEGABYTES_FOR_A_CPU / CHECK_MEGABYTES
        return {
            "Invocation": dollars({"invocations": 1}) / batch,
            "Duration": duration(seconds) / batch,
            "Table and logs": dollars({unit: self.calls[unit] for unit in ("reads", "writes", "log bytes")}),
        }
