"""Slows a person's monitors so that the daily quota of tool calls lasts until midnight UTC.

A monitor's demand is the calls that it would make in a day, or in its life if that is shorter. A counter holds the sum
for each person's active monitors, and is moved by the same commits that change a demand. All are slowed by the same
factor, except that none is taken below a small share of the quota: skipping a daily run would save next to nothing.
"""

import math
from dataclasses import dataclass

from wakewhen.accounts.records import Owner
from wakewhen.model.limits import DAY
from wakewhen.model.replies import Quotas
from wakewhen.model.times import Clock
from wakewhen.model.warnings import CheckWarning
from wakewhen.sources.outcomes import Pace
from wakewhen.sources.source import CheckContext
from wakewhen.storage import layout
from wakewhen.storage.store import Store

GUARANTEED_PART = 1 / 8
"""The part of the quota that is divided into those shares, one for each monitor that a person may have."""


@dataclass(frozen=True)
class Pacer:
    store: Store
    clock: Clock

    def stride(self, owner: Owner, quotas: Quotas, demand: int, counted_demand: int) -> int:
        """By how many times to lengthen a monitor's interval. The counter holds `counted_demand` for it so far."""
        now, quota = self.clock(), quotas["maxDailyToolCalls"]
        total = self.store.count(layout.demand_counter(owner.org, owner.user)) + demand - counted_demand
        left = quota - self.store.count(layout.counter(owner.org, f"calls#{owner.user}#{int(now // DAY)}"))
        if left <= 0:
            return 1
        # Previews and manual checks use the quota too, so what is left today can be the tighter limit.
        needed = max(total / quota, total * (1 - now % DAY / DAY) / left)
        share = quota * GUARANTEED_PART / max(quotas["maxMonitors"], 1)
        return max(math.ceil(min(needed, demand / share)), 1)

    def pace(self, context: CheckContext, quotas: Quotas, calls: int) -> Pace:
        """The pace of a monitor that has just made `calls` calls in one run."""
        interval = context.schedule.interval
        demand = math.ceil(calls * min(DAY, context.lifetime) / interval)
        stride = self.stride(context.owner, quotas, demand, context.counted_demand) if demand else 1
        return Pace(demand, stride, _warning(stride, quotas["maxDailyToolCalls"], interval) if stride > 1 else None)


def _warning(stride: int, quota: int, interval: int) -> CheckWarning:
    message = (
        f"Your monitors would need more than your {quota:,} tool calls a day, so this one runs every "
        f"{interval * stride} s and not every {interval} s. To speed it up, make fewer calls or stop another."
    )
    return CheckWarning("quota", message)
