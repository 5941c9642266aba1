"""Cron expressions in a time zone, read as Debian's cron reads them, also across changes of daylight saving."""

from collections.abc import Iterator
from datetime import datetime
from itertools import islice, pairwise
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError

from wakewhen.model.limits import DAY

_NICKNAMES = {"@hourly": "0 * * * *", "@daily": "0 0 * * *", "@weekly": "0 0 * * 0", "@monthly": "0 0 1 * *"}
_SAMPLED = 70
"""More firings than an hour can hold, so that the sample has every gap between minutes."""


def normalised(expression: str) -> str:
    """Return the expression as five fields. Raises ValueError, with the reason."""
    fields = _NICKNAMES.get(expression.strip().lower(), expression).split()
    if len(fields) != 5:
        raise ValueError('must have five fields (minute, hour, day, month, weekday), such as "0 9 * * MON-FRI"')
    try:
        if next(firings(" ".join(fields), "UTC", 0), None) is None:
            raise ValueError("never falls due")
    except CronSimError as error:
        raise ValueError(f"is not a valid cron expression ({str(error).lower()})") from None
    return " ".join(fields)


def firings(expression: str, zone: str, time: float, reverse: bool = False) -> Iterator[float]:
    """Yield the times strictly after `time`, or with `reverse` strictly before it."""
    start = datetime.fromtimestamp(time, ZoneInfo(zone))
    return (each.timestamp() for each in CronSim(expression, start, reverse))


def shortest_gap(expression: str, now: float) -> int:
    """The fewest seconds between two firings, on days without a change of the clocks."""
    times = islice(firings(expression, "UTC", now), _SAMPLED)
    return int(min((later - earlier for earlier, later in pairwise(times)), default=365 * DAY))
