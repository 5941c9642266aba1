"""The requests that start, find and change watches."""

import re
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, field_validator, model_validator

from wakewhen.model import limits
from wakewhen.model.condition_requests import ConditionRequest, Expression, IgnoreRequest
from wakewhen.model.requests import WHOLE, Line, Request, Url, mistake
from wakewhen.model.secrecy import names_a_secret
from wakewhen.model.state import Status
from wakewhen.model.values import Json, encode
from wakewhen.model.watch import ContentKind, FirePolicy, Kind, Mode, PageSpec, ScriptSpec

Seconds = Annotated[int, Field(ge=1, le=limits.PAGE_TTL), WHOLE]
Urn = Annotated[Line, Field(max_length=200)]

# Host, hop-by-hop and conditional headers, and those that would change which bytes come back.
_RESERVED_HEADER = re.compile(
    r"host|connection|keep-alive|te|trailers?|transfer-encoding|upgrade|proxy-.*|if-.*|range|expect|content-length"
    r"|accept-encoding"
)


def check_header(name: str, value: str, field: str) -> None:
    if not re.fullmatch(r"[-!#$%&'*+.^_`|~0-9A-Za-z]{1,100}", name):
        raise mistake("is not a valid header name", field)
    if _RESERVED_HEADER.fullmatch(name.lower()):
        raise mistake(f"{name} is set by wakewhen itself: leave it out. Secrets go in a stored credential", field)
    if not re.fullmatch(r"[\t -~]{0,8000}", value):
        raise mistake("a header's value must be one line of up to 8,000 ASCII characters", field)


def _public_headers(headers: dict[str, str]) -> dict[str, str]:
    for name, value in headers.items():
        if names_a_secret(name):
            raise mistake(
                "this header carries a secret. Store it as a credential (POST /v1/credentials, or "
                "`wakewhen credentials add`) and name that in credentialsNodeUrn",
                name[:100],
            )
        check_header(name, value, name[:100])
    if sum(len(name) + len(value) for name, value in headers.items()) > 8 * limits.KB:
        raise mistake("must be at most 8 KB in all")
    return {name: value.strip() for name, value in headers.items()}


def _watch_name(name: str) -> str:
    if name.lstrip().startswith("poll."):
        raise mistake('must not start with "poll.", which marks the service\'s own lines')
    return name


Headers = Annotated[dict[str, str], Field(max_length=30), AfterValidator(_public_headers)]
Name = Annotated[Line, Field(max_length=80), AfterValidator(_watch_name)]


class WebhookRequest(Request):
    url: Url


class StartRequest(Request):
    name: Name | None = None
    note: str | None = Field(None, max_length=1000, description="To your later self: what to do when woken")
    parent_run_id: Annotated[Line, Field(max_length=256)] | None = None
    webhook: WebhookRequest | None = None
    idempotency_key: Annotated[Line, Field(max_length=256)] | None = None


class PageWatchRequest(StartRequest):
    url: Url
    conditions: list[ConditionRequest] = Field(min_length=1, max_length=limits.CONDITIONS)
    interval_seconds: Seconds = Field(description="30 or more")
    ttl_seconds: Seconds
    content_kind: ContentKind = "auto"
    mode: Mode = "any"
    fire_policy: FirePolicy = Field("once", description="crossing: only when a condition turns true")
    cooldown_seconds: Seconds | None = None
    headers: Headers = Field(default_factory=dict, description="No secrets")
    credentials_node_urn: Urn | None = None
    ignore: list[IgnoreRequest] = Field(default_factory=list, max_length=limits.IGNORES)
    confirm_checks: Annotated[int, Field(ge=1, le=limits.CONFIRM_CHECKS), WHOLE] = 1

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        ids = [condition.id for condition in self.conditions]
        for index, each in enumerate(ids):
            if each in ids[:index]:
                raise mistake(f'the id "{each}" is used twice: give each condition its own', f"conditions[{index}].id")
        if (self.fire_policy == "cooldown") != (self.cooldown_seconds is not None):
            raise mistake('is required with firePolicy "cooldown", and refused without it', "cooldownSeconds")
        return self

    def spec(self) -> PageSpec:
        return PageSpec(
            url=self.url,
            conditions=tuple(condition.condition() for condition in self.conditions),
            content_kind=self.content_kind,
            mode=self.mode,
            fire_policy=self.fire_policy,
            cooldown_seconds=self.cooldown_seconds or 0,
            confirm_checks=self.confirm_checks,
            ignore=tuple(entry.entry() for entry in self.ignore),
            headers=self.headers,
            credential=self.credentials_node_urn,
        )


class MonitorRequest(StartRequest):
    name: Name
    script: str = Field(min_length=1)
    interval_seconds: Annotated[int, Field(ge=1, le=limits.SCRIPT_TTL), WHOLE] = Field(
        60, alias="interval", description="Seconds, 30 or more"
    )
    ttl_seconds: Annotated[int, Field(ge=1, le=limits.SCRIPT_TTL), WHOLE] = Field(limits.DAY, alias="ttl")
    state: dict[str, Json] = Field(default_factory=dict)

    @field_validator("script")
    @classmethod
    def _script_fits(cls, script: str) -> str:
        if len(script.encode()) > limits.SCRIPT_BYTES:
            raise mistake("must be at most 64 KB")
        return script

    @field_validator("state")
    @classmethod
    def _state_fits(cls, state: dict[str, Json]) -> dict[str, Json]:
        if len(encode(state)) > limits.SCRIPT_STATE_BYTES:
            raise mistake("must be at most 8 KB as JSON")
        return state

    def spec(self) -> ScriptSpec:
        return ScriptSpec(self.script, encode(self.state))


def start_model(body: Json) -> type[PageWatchRequest] | type[MonitorRequest]:
    """Which of the two start bodies a preview was given."""
    return MonitorRequest if isinstance(body, dict) and body.get("script") is not None else PageWatchRequest


class WebGetRequest(Request):
    url: Url
    selector: Expression | None = Field(None, description="CSS; gives the list of the matches' texts")
    headers: Headers = Field(default_factory=dict, description="No secrets")
    credentials_node_urn: Urn | None = None


class RenewRequest(Request):
    ttl_seconds: Seconds = Field(description="From now")


class ListRequest(Request):
    status: Literal["live", "failing", "ended", "all"] | Status = Field("live", description="live is active or paused")
    q: str = Field("", max_length=200, description="Words in the name, URL, user or ref")
    kind: Kind | None = None
    user: Annotated[Line, Field(max_length=128)] | None = None
    limit: Annotated[int, Field(ge=1, le=1000), WHOLE] = 100
    cursor: str = Field("", pattern=r"^([0-9]{13}m-[0-9a-f]{8})?$", description="The last reply's nextCursor")


class SearchRequest(Request):
    q: str = Field("", max_length=200, description="Words to look for in names and descriptions")
    limit: Annotated[int, Field(ge=1, le=200), WHOLE] = 20
