"""The requests that start, find and change watches."""

from typing import Annotated, Any, Literal, Self, TypeAlias
from urllib.parse import urlsplit

from msgspec.structs import replace
from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, create_model, field_validator, model_validator

from wakewhen.conditions.requests import ConditionRequest, IgnoreRequest, ReportRequest
from wakewhen.conditions.spec import ConditionSet, ContentKind, FirePolicy, Mode
from wakewhen.model import limits
from wakewhen.model.enums import Kind, Status
from wakewhen.model.headers import Headers
from wakewhen.model.requests import WHOLE, Line, Request, Url, Urn, mistake
from wakewhen.model.values import Json, encode
from wakewhen.rules.masking import mask_url
from wakewhen.sources.spec import PageSource, ScriptSource, SourceSpec

Seconds = Annotated[int, Field(ge=1, le=limits.PAGE_TTL), WHOLE]

# Host, hop-by-hop and conditional headers, and those that would change which bytes come back.


def _watch_name(name: str) -> str:
    if name.lstrip().startswith("poll."):
        raise mistake('must not start with "poll.", which marks the service\'s own lines')
    return name


Name = Annotated[Line, Field(max_length=80), AfterValidator(_watch_name)]
Notify = Annotated[
    list[Annotated[Line, Field(max_length=40)]],
    Field(max_length=5),
    BeforeValidator(lambda names: [names] if isinstance(names, str) else names),
]


class WebhookRequest(Request):
    url: Url


class StartRequest(Request):
    name: Name | None = None
    note: str | None = Field(None, max_length=1000, description="To your later self: what to do when woken")
    parent_run_id: Annotated[Line, Field(max_length=256)] | None = None
    webhook: WebhookRequest | None = None
    notify: Notify = Field(default_factory=list, description="Names of stored chat destinations")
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
    report: ReportRequest = Field(default_factory=dict)
    confirm_checks: Annotated[int, Field(ge=1, le=limits.CONFIRM_CHECKS), WHOLE] = 1

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        ids = [condition.id for condition in self.conditions]
        for index, each in enumerate(ids):
            if each in ids[:index]:
                raise mistake(f'the id "{each}" is used twice: give each condition its own', f"conditions[{index}].id")
        _check_lifetime(self, "intervalSeconds", "ttlSeconds")
        if (self.fire_policy == "cooldown") != (self.cooldown_seconds is not None):
            raise mistake('is required with firePolicy "cooldown", and refused without it', "cooldownSeconds")
        return self

    def watch_name(self) -> str:
        """By default, the address and the conditions' ids, such as `shop.example/lamp (cheap)`."""
        if self.name:
            return self.name
        parts = urlsplit(mask_url(self.url))
        place = f"{parts.hostname}{parts.path or '/'}{'?' if parts.query else ''}{parts.query}"
        name = f"{place} ({', '.join(condition.id for condition in self.conditions)})"
        name = f"site {name}" if name.startswith("poll.") else name
        return name if len(name) <= 80 else f"{name[:39]}…/{name[-39:]}"

    def source(self) -> PageSource:
        return PageSource(self.url, self.headers, self.credentials_node_urn)

    def condition_set(self) -> ConditionSet:
        return ConditionSet(
            conditions=tuple(condition.condition() for condition in self.conditions),
            content_kind=self.content_kind,
            mode=self.mode,
            fire_policy=self.fire_policy,
            cooldown_seconds=self.cooldown_seconds or 0,
            confirm_checks=self.confirm_checks,
            report=self.report,
            ignore=tuple(entry.entry() for entry in self.ignore),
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

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        _check_lifetime(self, "interval", "ttl")
        return self

    def watch_name(self) -> str:
        return self.name

    def source(self) -> ScriptSource:
        return ScriptSource(self.script, encode(self.state))

    def condition_set(self) -> ConditionSet:
        return ConditionSet()


Start: TypeAlias = PageWatchRequest | MonitorRequest
MODEL_OF_SOURCE: dict[type[SourceSpec], type[Start]] = {PageSource: PageWatchRequest, ScriptSource: MonitorRequest}
FROZEN_FIELDS = ("url", "script", "state")


def edit_model() -> type[BaseModel]:
    """The fields that an edit can change, all optional. It is for schemas: an edit is validated as a whole start."""
    fields: dict[str, Any] = {}
    for model in reversed(MODEL_OF_SOURCE.values()):
        for field in model.model_fields.values():
            if field.alias and field.alias not in (*FROZEN_FIELDS, "idempotencyKey"):
                annotation: Any = field.rebuild_annotation()
                fields[field.alias] = (annotation | None, None)
    return create_model("EditRequest", **fields)


def _check_lifetime(request: Start, interval_field: str, ttl_field: str) -> None:
    if request.interval_seconds > request.ttl_seconds and not isinstance(request, PreviewRequest):
        message = (
            f"is {request.interval_seconds} s, but the watch would expire after {request.ttl_seconds} s, "
            f"before its next check. Shorten it, or raise {ttl_field}"
        )
        raise mistake(message, interval_field)


class PreviewRequest(PageWatchRequest):
    """A preview needs only the address."""

    conditions: list[ConditionRequest] = Field(default_factory=list, max_length=limits.CONDITIONS)
    interval_seconds: Seconds = limits.HOUR
    ttl_seconds: Seconds = limits.PAGE_TTL
    find: Annotated[Line, Field(max_length=200)] | None = Field(None, description="A text that you see on the page")
    view: bool = Field(False, description="Whether to add an outline of the page")

    def condition_set(self) -> ConditionSet:
        return replace(super().condition_set(), find=self.find, view=self.view)


def start_model(body: Json) -> type[PreviewRequest] | type[MonitorRequest]:
    """Which of the two start bodies a preview was given."""
    return MonitorRequest if isinstance(body, dict) and body.get("script") is not None else PreviewRequest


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
    cursor: str = Field("", pattern=r"^([0-9]{13}m-[0-9a-f]{8})?$", description="The last reply's nextCursor")
