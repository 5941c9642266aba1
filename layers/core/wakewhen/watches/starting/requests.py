"""The requests that start and preview watches."""

from typing import Annotated, Any, Literal, Self, TypeAlias
from urllib.parse import urlsplit

from msgspec.structs import replace
from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, create_model, field_validator, model_validator

from wakewhen.conditions.requests import ConditionRequest, IgnoreRequest, ReportRequest
from wakewhen.conditions.spec import ConditionSet, ContentKind, FirePolicy, Mode
from wakewhen.model import limits
from wakewhen.model.enums import SourceType
from wakewhen.model.errors import invalid
from wakewhen.model.graphql import GraphQLRequest
from wakewhen.model.headers import Headers
from wakewhen.model.requests import WHOLE, Line, Request, Url, Urn, mistake
from wakewhen.model.values import Json, encode
from wakewhen.rules.masking import mask_url
from wakewhen.schedules.requests import ScheduleRequest
from wakewhen.schedules.timetable import NEVER, Timetable, plan
from wakewhen.sources.requests import SignatureRequest, ToolRequest
from wakewhen.sources.spec import (
    ChannelSource,
    GraphQLSource,
    PageSource,
    ScriptSource,
    Signature,
    SourceSpec,
    ToolSource,
)

Seconds = Annotated[int, Field(ge=1, le=limits.PAGE_TTL), WHOLE]
MonitorSeconds = Annotated[int, Field(ge=1, le=limits.SCRIPT_TTL), WHOLE]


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


class ConditionsRequest(StartRequest):
    """The fields that every source with conditions takes."""

    conditions: list[ConditionRequest] = Field(default_factory=list, max_length=limits.CONDITIONS)
    content_kind: ContentKind = "auto"
    mode: Mode = "any"
    fire_policy: FirePolicy = Field("once", description="crossing: only when a condition turns true")
    cooldown_seconds: Seconds | None = None
    ignore: list[IgnoreRequest] = Field(default_factory=list, max_length=limits.IGNORES)
    report: ReportRequest = Field(default_factory=dict)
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


class PageWatchRequest(ConditionsRequest):
    url: Url | None = None
    render: Literal["auto"] | bool = Field("auto", description="Run the page's scripts")
    graphql: GraphQLRequest | None = Field(None, description="Post this query to url")
    tool: ToolRequest | None = Field(None, description="Instead of url: read a tool's result")
    conditions: list[ConditionRequest] = Field(min_length=1, max_length=limits.CONDITIONS)
    interval_seconds: Seconds | None = Field(None, description="30 or more")
    schedule: ScheduleRequest | None = Field(None, description="Instead of intervalSeconds")
    ttl_seconds: Seconds
    headers: Headers = Field(default_factory=dict, description="No secrets")
    credentials_node_urn: Urn | None = None

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if self.tool is None and self.url is None:
            raise mistake("this field is required, unless a tool is watched", "url")
        if self.tool and (self.url or self.graphql or self.headers or self.credentials_node_urn):
            raise mistake("cannot be given with url, graphql, headers or credentialsNodeUrn", "tool")
        if self.render is True and (self.tool or self.graphql):
            raise mistake("only a page can be rendered. Leave it out for a tool or a query", "render")
        if self.graphql and any(condition.type == "status" for condition in self.conditions):
            raise mistake("cannot be given with a status condition, since an error status fails the query", "graphql")
        return self

    def watch_name(self) -> str:
        """By default, what is watched and the conditions' ids, such as `shop.example/lamp (cheap)`."""
        if self.name:
            return self.name
        parts = urlsplit(mask_url(self.url or ""))
        place = f"{parts.hostname}{parts.path or '/'}{'?' if parts.query else ''}{parts.query}"
        name = f"{self.tool.name if self.tool else place} ({', '.join(each.id for each in self.conditions)})"
        name = f"site {name}" if name.startswith("poll.") else name
        return name if len(name) <= 80 else f"{name[:39]}…/{name[-39:]}"

    def source(self) -> SourceSpec:
        if self.tool:
            return ToolSource(self.tool.name, self.tool.arguments)
        if self.graphql:
            return GraphQLSource(self.url or "", self.headers, self.credentials_node_urn, self.graphql.body())
        return PageSource(self.url or "", self.headers, self.credentials_node_urn, self.render)

    def timetable(self, now: float, chance: float) -> Timetable:
        return _timetable(self, self.interval_seconds, now, chance)


class PreviewRequest(PageWatchRequest):
    """A preview needs only its source."""

    conditions: list[ConditionRequest] = Field(default_factory=list, max_length=limits.CONDITIONS)
    ttl_seconds: Seconds = limits.SCRIPT_TTL
    find: Annotated[Line, Field(max_length=200)] | None = Field(None, description="A text that you see on the page")
    view: bool = Field(False, description="Whether to add an outline of the page")

    def condition_set(self) -> ConditionSet:
        return replace(super().condition_set(), find=self.find, view=self.view)

    def timetable(self, now: float, chance: float) -> Timetable:
        return _timetable(self, self.interval_seconds or limits.HOUR, now, chance)


class MonitorRequest(StartRequest):
    name: Name
    script: str = Field(min_length=1)
    interval_seconds: MonitorSeconds = Field(60, alias="interval", description="Seconds, 30 or more")
    schedule: ScheduleRequest | None = Field(None, description="Instead of interval")
    ttl_seconds: MonitorSeconds = Field(limits.DAY, alias="ttl")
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

    def watch_name(self) -> str:
        return self.name

    def source(self) -> ScriptSource:
        return ScriptSource(self.script, encode(self.state))

    def condition_set(self) -> ConditionSet:
        return ConditionSet()

    def timetable(self, now: float, chance: float) -> Timetable:
        return _timetable(self, self.interval_seconds, now, chance)


class ChannelRequest(ConditionsRequest):
    name: Name
    ttl_seconds: MonitorSeconds = Field(limits.DAY, alias="ttl")
    fire_policy: FirePolicy = "every_change"
    signature: SignatureRequest | None = None

    @model_validator(mode="after")
    def _needs_conditions(self) -> Self:
        if not self.conditions and self.condition_set() != ConditionSet(fire_policy="every_change"):
            raise mistake("give at least one, or leave out firePolicy, mode, ignore, report and the like", "conditions")
        return self

    def watch_name(self) -> str:
        return self.name

    def source(self) -> ChannelSource:
        return ChannelSource(signature=Signature(self.signature.type) if self.signature else None)

    def timetable(self, now: float, chance: float) -> Timetable:
        return NEVER


class ChannelPreviewRequest(ChannelRequest):
    name: Name = "preview"
    sample: Json = Field(description="A post for the conditions to read")

    def source(self) -> ChannelSource:
        return ChannelSource(sample=self.sample.encode() if isinstance(self.sample, str) else encode(self.sample))


Start: TypeAlias = PageWatchRequest | MonitorRequest | ChannelRequest
Preview: TypeAlias = PreviewRequest | MonitorRequest | ChannelPreviewRequest

MODEL_OF_SOURCE: dict[SourceType, type[Start]] = {
    "page": PageWatchRequest,
    "graphql": PageWatchRequest,
    "tool": PageWatchRequest,
    "script": MonitorRequest,
    "channel": ChannelRequest,
}
FROZEN_FIELDS = ("url", "graphql", "tool", "script", "state", "signature")


def alias_of(request: Request, field: str) -> str:
    return type(request).model_fields[field].alias or field


def _timetable(
    request: PageWatchRequest | MonitorRequest, interval: int | None, now: float, chance: float
) -> Timetable:
    field = alias_of(request, "interval_seconds")
    if request.schedule and "interval_seconds" in request.model_fields_set:
        raise invalid("schedule", f"give either this or {field}, not both.")
    if request.schedule:
        return request.schedule.timetable(now)
    if interval is None:
        raise invalid(field, "this field is required, unless there is a schedule.")
    return plan(now, interval, chance)


def start_model(body: Json) -> type[Preview]:
    """Choose the model for a preview's body: a monitor, a channel's sample, or any other watch."""
    given = {name for name, value in body.items() if value is not None} if isinstance(body, dict) else set()
    return MonitorRequest if "script" in given else ChannelPreviewRequest if "sample" in given else PreviewRequest


def edit_model() -> type[BaseModel]:
    """The fields that an edit can change, all optional. Only schemas use it: an edit is validated as a start."""
    fields: dict[str, Any] = {}
    for model in reversed(MODEL_OF_SOURCE.values()):
        for field in model.model_fields.values():
            if field.alias and field.alias not in (*FROZEN_FIELDS, "idempotencyKey"):
                annotation: Any = field.rebuild_annotation()
                fields[field.alias] = (annotation | None, None)
    return create_model("EditRequest", **fields)
