"""The timer: an EventBridge schedule for each watch, named by its ref."""

from contextlib import suppress
from datetime import UTC, datetime

from msgspec import Struct

from wakewhen.model.limits import MINUTE
from wakewhen.model.times import Clock
from wakewhen.model.values import encode
from wakewhen.platforms.aws.checks.cron import scheduler_cron
from wakewhen.platforms.aws.clients import client
from wakewhen.platforms.aws.queues import TickQueue
from wakewhen.platforms.aws.ticks import LONGEST_BATCHING, Firing, Tick
from wakewhen.schedules.timetable import Timetable

# By default Scheduler retries for a day, long after the tick has gone stale.
RETRIES = {"MaximumEventAgeInSeconds": 2 * MINUTE, "MaximumRetryAttempts": 3}


def _expression(grid: Timetable) -> str:
    if grid.cron:
        return scheduler_cron(grid.cron, grid.time_zone)
    minutes = grid.interval // MINUTE
    return "rate(1 minute)" if minutes == 1 else f"rate({minutes} minutes)"


class SchedulerTimer(Struct, frozen=True):
    group: str
    check_arn: str
    role_arn: str
    queue: TickQueue
    clock: Clock

    def set(self, ref: str, timetable: Timetable, due: float) -> None:
        now = self.clock()
        firing = Firing.of_new_schedule(ref, timetable, now)
        start, ticks = firing.first(due, now)
        # A new schedule can take a while, and these are due first.
        self.queue.add(ticks, now)
        schedule = {
            "Name": ref,
            "GroupName": self.group,
            "ScheduleExpression": _expression(firing.grid),
            "ScheduleExpressionTimezone": timetable.time_zone,
            "StartDate": datetime.fromtimestamp(start, UTC),
            "State": "ENABLED",
            "FlexibleTimeWindow": {"Mode": "OFF"},
            "Target": {
                "Arn": self.check_arn,
                "RoleArn": self.role_arn,
                "Input": encode(firing).decode(),
                "RetryPolicy": RETRIES,
            },
        }
        scheduler = client("scheduler")
        try:
            scheduler.create_schedule(**schedule)
        except scheduler.exceptions.ConflictException:
            # The one that is there may have been disabled, or aimed at a function that was since replaced.
            scheduler.update_schedule(**schedule)

    def once(self, ref: str, time: float) -> None:
        """The tick is delivered early and waits in `check`, so that batching cannot make it late."""
        self.queue.add([Tick(ref, time)], self.clock() + LONGEST_BATCHING)

    def clear(self, ref: str) -> None:
        scheduler = client("scheduler")
        with suppress(scheduler.exceptions.ResourceNotFoundException):
            scheduler.delete_schedule(Name=ref, GroupName=self.group)
