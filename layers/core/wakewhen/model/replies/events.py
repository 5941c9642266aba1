"""Events, and the replies of waits."""

from typing import Literal, NotRequired, TypeAlias

from typing_extensions import TypedDict

from wakewhen.model.enums import ChatService, Status
from wakewhen.model.values import Json

EventKind: TypeAlias = Literal["poll.triggered", "poll.failed", "poll.expired"]


class RunLink(TypedDict):
    triggerKind: Literal["INTEGRATION"]
    parentRunId: str | None


class Event(TypedDict):
    id: str
    seq: int
    kind: EventKind
    time: str
    jobId: str
    name: str
    note: str | None
    run: RunLink
    untrusted: bool
    summary: str
    """One line that says what happened. It is outside content, like `data`."""
    data: Json


class PushedEvent(Event):
    org: str
    user: str
    app: str | None
    prompt: str


class Waited(TypedDict):
    events: list[Event]
    cursor: int
    status: Status
    """It stays `active` or `paused` until the reply that holds an ended watch's last event."""
    reason: str | None
    missed: NotRequired[int]


class Ending(TypedDict):
    status: Status
    reason: str | None


class WaitedMany(TypedDict):
    events: list[Event]
    after: dict[str, int]
    """Every watch's cursor: pass it back as it is."""
    ended: dict[str, Ending]
    missed: NotRequired[int]


class InboxReply(TypedDict):
    events: list[Event]
    cursor: int
    missed: NotRequired[int]


class DestinationSummary(TypedDict):
    name: str
    type: ChatService
    host: str


class DestinationList(TypedDict):
    destinations: list[DestinationSummary]
