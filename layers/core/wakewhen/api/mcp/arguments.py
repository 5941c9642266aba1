"""The arguments of the tools that have no HTTP request of the same shape."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from wakewhen.model import limits
from wakewhen.model.requests import WHOLE, Request, mistake
from wakewhen.model.values import Json
from wakewhen.watches.managing.requests import ListRequest
from wakewhen.watches.starting.requests import Seconds

Cursor = Annotated[int, Field(ge=0, le=limits.LAST_SEQ), WHOLE]


class TimedArguments(Request):
    timeout: float = Field(
        limits.WAIT_DEFAULT,
        ge=0,
        le=limits.TOOL_WAIT_LONGEST,
        description="Seconds. Several clients cut a call off at 60",
    )


class WaitArguments(TimedArguments):
    monitor: str | None = Field(None, description="Its secret, jobId or name")
    after: Cursor = Field(0, description="The last reply's cursor")
    monitors: Annotated[dict[str, Cursor], Field(min_length=1, max_length=limits.WATCHES_PER_WAIT)] | None = Field(
        None, description="Instead, for several: {monitor: after}"
    )

    @model_validator(mode="after")
    def _has_monitor_or_monitors(self) -> Self:
        if (self.monitor is None) == (self.monitors is None) or (self.monitors and self.after):
            raise mistake("give either monitor (a secret, jobId or name) and after, or monitors", "monitor")
        return self


class InboxArguments(TimedArguments):
    after: Cursor | None = Field(None, description="The last reply's cursor")
    run: str | None = Field(None, max_length=256, description="Only this parentRunId")


class CancelArguments(Request):
    job_id: str


class StopArguments(Request):
    monitor: str = Field(description="Its secret, jobId or name")


class ListArguments(ListRequest):
    job_id: str | None = Field(None, description="Show just this one in full, with its definition and why it is quiet")
    history: bool = Field(False, description="With jobId: also its past readings")


class UpdateArguments(CancelArguments):
    action: Literal["edit", "pause", "resume", "renew", "rotate", "check"] = "edit"
    changes: dict[str, Json] | None = Field(
        None,
        description='Fields of the start request, except its source. {"conditions":[{"id":"c","value":99}]} '
        "changes that condition in place; conditions with a type replace them all",
    )
    ttl_seconds: Seconds | None = Field(None, description="For renew: the time left from now")

    @model_validator(mode="after")
    def _fits_its_action(self) -> Self:
        if (self.action == "renew") != (self.ttl_seconds is not None):
            raise mistake('is required with the action "renew", and refused without it', "ttlSeconds")
        if (self.action == "edit") != (self.changes is not None):
            raise mistake('is required with the action "edit", and refused with any other', "changes")
        return self
