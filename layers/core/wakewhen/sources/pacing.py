"""Slows a person's monitors, all by the same factor, so that the daily quota of tool calls lasts until midnight UTC.

A monitor's demand is the calls that it would make in a day at its own interval. A counter holds the sum for each
person's active monitors, and is moved by the same commits that change a demand.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

from wakewhen.accounts.records import Owner
from wakewhen.model.limits import DAY
from wakewhen.model.times import Clock
from wakewhen.model.warnings import CheckWarning
from wakewhen.storage import layout
from wakewhen.storage.store import Store


class Pace(NamedTuple):
    demand: int = 0
    stride: int = 1
    """The monitor runs at every so many slots."""
    warning: CheckWarning | None = None


@dataclass(frozen=True)
class Pacer:
    store: Store
    clock: Clock

    def stride(self, owner: Owner, quota: int, added_demand: int = 0) -> int:
        """By how many times to lengthen the interval. `added_demand` is what the counter does not hold yet."""
        now = self.clock()
        demand = self.store.count(layout.demand_counter(owner.org, owner.user)) + added_demand
        left = quota - self.store.count(layout.counter(owner.org, f"calls#{owner.user}#{int(now // DAY)}"))
        if left <= 0:
            return 1
        # Previews and manual checks use the quota too, so what is left today can be the tighter limit.
        return max(math.ceil(demand / quota), math.ceil(demand * (1 - now % DAY / DAY) / left), 1)

    def pace(self, owner: Owner, quota: int, calls: int, interval: int, counted_demand: int) -> Pace:
        """The pace of a monitor that has just made `calls` calls in one run."""
        demand = math.ceil(calls * DAY / interval)
        stride = self.stride(owner, quota, demand - counted_demand) if demand else 1
        return Pace(demand, stride, _warning(stride, quota, interval) if stride > 1 else None)


def _warning(stride: int, quota: int, interval: int) -> CheckWarning:
    message = (
        f"Your monitors would need more than your {quota:,} tool calls a day, so this one runs every "
        f"{interval * stride} s and not every {interval} s. To speed it up, make fewer calls or stop another."
    )
    return CheckWarning("quota", message)
