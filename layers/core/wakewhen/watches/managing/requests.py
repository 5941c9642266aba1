"""The requests that list and renew watches."""

from typing import Annotated, Literal

from pydantic import Field

from wakewhen.model.enums import Kind, Status
from wakewhen.model.requests import WHOLE, Line, Request, explained
from wakewhen.watches.starting.requests import Seconds


class RenewRequest(Request):
    ttl_seconds: Seconds = Field(description="From now")


class ListRequest(Request):
    status: Literal["live", "failing", "fired", "ended", "all"] | Status = Field(
        "live", description="live is active or paused"
    )
    q: str = Field("", max_length=200, description="Words in the name, note, URL, user or ref")
    kind: Kind | None = None
    user: Annotated[Line, Field(max_length=128)] | None = None
    limit: Annotated[int, Field(ge=1, le=1000), WHOLE] = 100
    cursor: Annotated[
        str, Field(pattern=r"^([0-9]{13}m-[0-9a-f]{8})?$"), explained("must be the nextCursor of an earlier reply")
    ] = Field("", description="The last reply's nextCursor")
