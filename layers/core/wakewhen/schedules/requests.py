"""A cron schedule as users write it."""

from functools import cache
from zoneinfo import available_timezones

from pydantic import Field, field_validator

from wakewhen.model.requests import Request, mistake
from wakewhen.schedules import cron
from wakewhen.schedules.timetable import Timetable


class ScheduleRequest(Request):
    cron: str = Field(max_length=200, description="Five fields")
    time_zone: str = Field("UTC", max_length=100)

    @field_validator("cron")
    @classmethod
    def _is_cron(cls, expression: str) -> str:
        try:
            return cron.normalised(expression)
        except ValueError as error:
            raise mistake(str(error)) from None

    @field_validator("time_zone")
    @classmethod
    def _is_a_zone(cls, name: str) -> str:
        if name.lower() not in _zones():
            raise mistake("must be a time zone's IANA name, such as Europe/Berlin")
        return _zones()[name.lower()]

    def timetable(self, now: float) -> Timetable:
        return Timetable(now, cron.shortest_gap(self.cron, now), self.cron, self.time_zone)


@cache
def _zones() -> dict[str, str]:
    return {name.lower(): name for name in available_timezones() - {"localtime"}}
