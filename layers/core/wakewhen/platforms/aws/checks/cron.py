"""Turns a watch's cron expression into one of Scheduler's, which fires at every slot and perhaps at other times."""

from collections.abc import Collection
from datetime import UTC, datetime

from cronsim import CronSim

LONGEST_EXPRESSION = 256
SKIPPABLE_HOURS = {0, 1, 2, 3}
"""Daylight saving can remove one of these. Scheduler then skips the firing, but the slot moves into the next hour."""


def scheduler_cron(expression: str, time_zone: str) -> str:
    fields = CronSim(expression, datetime.fromtimestamp(0, UTC))
    hours = set(fields.hours)
    if time_zone != "UTC":
        hours |= {hour + 1 for hour in hours & SKIPPABLE_HOURS}
    clock = f"{_listed(fields.minutes, range(60))} {_listed(hours, range(24))}"
    days, months = _listed(fields.days, range(1, 32)), _listed(fields.months, range(1, 13))
    # Scheduler numbers Sunday as 1.
    weekdays = _listed({day % 7 + 1 if isinstance(day, int) else day for day in fields.weekdays}, range(1, 8))
    dates = f"{days} {months} ?" if weekdays == "*" else f"? {months} {weekdays}"
    # It takes days of the month or weekdays, but not both.
    if "*" not in (expression.split()[2], expression.split()[4]):
        dates = f"* {months} ?"
    exact = f"cron({clock} {dates} *)"
    return exact if len(exact) <= LONGEST_EXPRESSION else f"cron({clock} * * ? *)"


def _listed(values: Collection[object], every: range) -> str:
    """List a field's values. Return `*` for all of them, or if any is special, such as "the last Friday"."""
    plain = [value for value in every if value in values]
    return ",".join(map(str, plain)) if len(values) == len(plain) < len(every) else "*"
