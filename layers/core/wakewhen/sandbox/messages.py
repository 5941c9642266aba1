"""What a worker and its parent say to each other, and how it is framed.

A frame is two sizes, a message and a payload. The message is JSON, since values hold integers of any size.
The payload is for bulk (a page, a baseline, a tool's result), which crosses as it is.
"""

import struct
from collections.abc import Callable
from typing import TypeAlias

import msgspec
from msgspec import Struct

from wakewhen.conditions.readings import Readings
from wakewhen.conditions.spec import ConditionSet
from wakewhen.content.page import Page
from wakewhen.model.errors import Failure
from wakewhen.model.limits import MB
from wakewhen.model.values import encode

SIZES = struct.Struct("!II")
REPORT_BYTES = 16 * MB
"""Room for twenty baselines in base64."""


class Message(Struct, frozen=True, tag=True):
    pass


class Validate(Message, frozen=True):
    """Compile conditions, or a script if `spec` is a string."""

    spec: ConditionSet | str


class ReadJob(Message, frozen=True):
    """The page's body is the payload, as for Extract."""

    page: Page
    spec: ConditionSet
    marks: list[str | None]


class Extract(Message, frozen=True):
    page: Page
    selector: str | None


class Execute(Message, frozen=True):
    """The state is the payload."""

    script: str
    emits: int


class Answer(Message, frozen=True):
    """Answers a Load, ToolCall or UtcOffset. The result is the payload."""

    error: str | None = None


ToWorker: TypeAlias = Validate | ReadJob | Extract | Execute | Answer


class Ready(Message, frozen=True):
    pass


class Load(Message, frozen=True):
    index: int


class ToolCall(Message, frozen=True):
    """The arguments are the payload."""

    app: str
    tool: str


class UtcOffset(Message, frozen=True):
    """Asks for a time zone's offset in seconds, since a script worker can open no file."""

    zone: str
    time: float


class Log(Message, frozen=True):
    """Sent as it happens, so that it outlives a script that is killed."""

    line: str


class Done(Message, frozen=True):
    """Validate found nothing wrong, or Extract's result is the payload."""


class Refused(Message, frozen=True):
    message: str
    field: str | None


class JobFailed(Message, frozen=True):
    failure: Failure


class Ended(Message, frozen=True):
    """A script ran to its end. What it emitted, and its state if that changed, are JSON that nobody has checked."""

    emitted: list[str]
    state: str | None
    stop: str | None


FromWorker: TypeAlias = Ready | Load | ToolCall | UtcOffset | Log | Done | Refused | JobFailed | Ended | Readings

_from_worker: msgspec.json.Decoder[FromWorker] = msgspec.json.Decoder(FromWorker)
_to_worker: msgspec.json.Decoder[ToWorker] = msgspec.json.Decoder(ToWorker)


class ProtocolError(Exception):
    """A worker sent a message that breaks the protocol."""


def head(message: ToWorker | FromWorker, payload: bytes = b"") -> bytes:
    """All of a frame but its payload, which is written after it rather than copied into it."""
    data = encode(message)
    return SIZES.pack(len(data), len(payload)) + data


def read_from_worker(read: Callable[[int], bytes]) -> tuple[FromWorker, bytes]:
    """The next frame from a worker. Whatever its bytes, this raises only ProtocolError, or EOFError if they run out."""
    size, payload_size = SIZES.unpack(_exactly(read, SIZES.size))
    if size + payload_size > REPORT_BYTES:
        raise ProtocolError("a message is too large")
    try:
        report = _from_worker.decode(_exactly(read, size))
    except (ValueError, RecursionError):
        raise ProtocolError("a message is malformed") from None
    return report, _exactly(read, payload_size)


def read_from_parent(read: Callable[[int], bytes]) -> tuple[ToWorker, bytes]:
    size, payload_size = SIZES.unpack(_exactly(read, SIZES.size))
    return _to_worker.decode(_exactly(read, size)), _exactly(read, payload_size)


def _exactly(read: Callable[[int], bytes], size: int) -> bytes:
    data = read(size)
    if len(data) < size:
        raise EOFError
    return data
