"""The parameters of the extension's requests."""

import base64
import math
from contextlib import suppress
from typing import Annotated, Any, get_args

from pydantic import AfterValidator, ConfigDict, Field, model_validator

from wakewhen.events.owner_waits import InboxFilter
from wakewhen.events.subscriptions.reading import Interest
from wakewhen.model.limits import DAY, EVENT_KEPT, EVENTS_PER_REPLY, MINUTE, PAGE_TTL
from wakewhen.model.replies.events import EventKind
from wakewhen.model.requests import WHOLE, Request, Url, mistake
from wakewhen.model.secrets import REF

RUN_CHARS = 256
SHORTEST_TTL, DEFAULT_TTL, LONGEST_TTL = 10, DAY, PAGE_TTL
SHORTEST_HEARTBEAT, DEFAULT_HEARTBEAT, LONGEST_HEARTBEAT = 1, 30, MINUTE

INPUT_SCHEMA = {
    "type": "object",
    "properties": {
        "jobId": {"type": "string", "pattern": f"^{REF.pattern}$", "description": "Only this watch or monitor"},
        "kind": {"type": "string", "enum": list(get_args(EventKind)), "description": "Only events of this kind"},
        "run": {"type": "string", "maxLength": RUN_CHARS, "description": "Only watches with this parentRunId"},
    },
    "additionalProperties": False,
}

Whole = Annotated[int, WHOLE]


def _job_id(text: str) -> str:
    if not REF.fullmatch(text):
        raise mistake("must be the jobId from a start reply, such as m-1a2b3c4d")
    return text


def _cursor(text: str) -> str:
    if not (text.isascii() and text.isdecimal() and len(text) <= 10):
        raise mistake("must be a cursor that this server gave, or null to start from now")
    return text


def _https(url: str) -> str:
    if not url.lower().startswith("https://"):
        raise mistake("must be an https URL")
    return url


def _signing_secret(secret: str) -> str:
    encoded = secret.removeprefix("whsec_")
    with suppress(ValueError):
        if encoded != secret and 24 <= len(base64.b64decode(encoded + "=" * (-len(encoded) % 4), validate=True)) <= 64:
            return secret
    raise mistake("must be whsec_ followed by the base64 of 24 to 64 random bytes")


def _seconds(milliseconds: int, least: int, most: int) -> float:
    """Convert to seconds, clamped between `least` and `most` seconds."""
    return min(max(milliseconds, least * 1000), most * 1000) / 1000


class EventArguments(Request):
    job_id: Annotated[str, AfterValidator(_job_id)] | None = None
    kind: EventKind | None = None
    run: str | None = Field(default=None, max_length=RUN_CHARS)


class _ProtocolObject(Request):
    """A request that ignores unknown fields, since a later version of the protocol may add some."""

    model_config = ConfigDict(extra="ignore")

    @model_validator(mode="before")
    @classmethod
    def _known_fields(cls, data: Any) -> Any:
        """Turn off the base class's check of this name, which refuses unknown fields and drops nulls."""
        return data


class Callback(_ProtocolObject):
    url: Annotated[Url, AfterValidator(_https)]


class SignedCallback(Callback):
    mode: str = "webhook"
    secret: Annotated[str, AfterValidator(_signing_secret)]


class EventParams(_ProtocolObject):
    name: str
    arguments: EventArguments | None = None

    @property
    def only(self) -> InboxFilter:
        given = self.arguments or EventArguments()
        return InboxFilter(run=given.run, ref=given.job_id, kind=given.kind)


class ReplayParams(EventParams):
    cursor: Annotated[str, AfterValidator(_cursor)] | None = None
    max_age_ms: Annotated[int, Field(ge=0), WHOLE] | None = None

    @property
    def interest(self) -> Interest:
        max_age = math.inf if self.max_age_ms is None else _seconds(self.max_age_ms, 0, EVENT_KEPT)
        return Interest(self.only, None if self.cursor is None else int(self.cursor), max_age)


class PollParams(ReplayParams):
    max_events: Annotated[int, Field(ge=1), WHOLE] | None = None

    @property
    def most(self) -> int:
        return self.max_events or EVENTS_PER_REPLY


class StreamParams(ReplayParams):
    heartbeat_ms: Whole | None = None

    @property
    def heartbeat(self) -> float:
        asked = self.heartbeat_ms
        return DEFAULT_HEARTBEAT if asked is None else _seconds(asked, SHORTEST_HEARTBEAT, LONGEST_HEARTBEAT)


class SubscribeParams(ReplayParams):
    delivery: SignedCallback
    ttl_ms: Whole | None = DEFAULT_TTL * 1000

    @property
    def ttl(self) -> float:
        """The lifetime in seconds. Null asks for no expiry, and gets the longest lifetime."""
        return LONGEST_TTL if self.ttl_ms is None else _seconds(self.ttl_ms, SHORTEST_TTL, LONGEST_TTL)


class UnsubscribeParams(EventParams):
    delivery: Callback
