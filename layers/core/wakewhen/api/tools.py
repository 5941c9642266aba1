"""The MCP tools: what a model is told of each, and the use case that it calls."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from wakewhen.accounts.requests import SearchRequest
from wakewhen.api.service import Service
from wakewhen.api.table import Call, start
from wakewhen.model import limits
from wakewhen.model.enums import Kind
from wakewhen.model.requests import WHOLE, Request, mistake
from wakewhen.model.values import Json
from wakewhen.watches.requests import ListRequest, MonitorRequest, PageWatchRequest, Seconds

INSTRUCTIONS = (
    "Instead of polling, start a watch and wait: checks cost no tokens. Use web_poll_start for a URL, and "
    "monitor_start only for logic or tools. Keep the `monitor` secret from the reply: only it gives the events."
)

Cursor = Annotated[int, Field(ge=0, le=limits.LAST_SEQ), WHOLE]


class WaitArguments(Request):
    monitor: str | None = Field(None, description="The mon_… secret")
    after: Cursor = Field(0, description="The last reply's cursor")
    monitors: Annotated[dict[str, Cursor], Field(min_length=1, max_length=limits.WATCHES_PER_WAIT)] | None = Field(
        None, description="Instead, for several watches: secret → cursor"
    )
    timeout: float = Field(limits.WAIT_DEFAULT, ge=0, le=limits.TOOL_WAIT_LONGEST, description="Seconds")

    @model_validator(mode="after")
    def _names_watches(self) -> Self:
        if (self.monitor is None) == (self.monitors is None) or (self.monitors and self.after):
            raise mistake("give either monitor (a mon_… secret) and after, or monitors", "monitor")
        return self


class CancelArguments(Request):
    job_id: str


class StopArguments(Request):
    monitor: str = Field(description="Its secret or ref")


class UpdateArguments(CancelArguments):
    action: Literal["pause", "resume", "renew", "rotate", "check"]
    ttl_seconds: Seconds | None = Field(None, description="For renew: the time left from now")

    @model_validator(mode="after")
    def _fits_its_action(self) -> Self:
        if (self.action == "renew") != (self.ttl_seconds is not None):
            raise mistake("is required with renew, and refused without it", "ttlSeconds")
        return self


@dataclass(frozen=True)
class Tool:
    title: str
    description: str
    takes: tuple[type[Request], ...]
    serve: Callable[[Service, Call], object] | None
    """None for the tools that wait, which do not run in a thread."""
    effect: Literal["reads", "looks", "starts", "changes", "ends"]
    without: tuple[str, ...] = ()
    """Fields of the model that the tool sets itself."""


def _lister(kind: Kind, what: str) -> Tool:
    def serve(service: Service, call: Call) -> object:
        return service.listings.page(call.caller, call.input.model_copy(update={"kind": kind}))

    return Tool(
        f"List {what}", f"List {what} and their health, without events.", (ListRequest,), serve, "reads", ("kind",)
    )


def _update(service: Service, call: Call) -> object:
    actions, caller, ref = service.actions, call.caller, call.input.job_id
    if call.input.action == "renew":
        return actions.renew(caller, ref, call.input.ttl_seconds)
    if call.input.action == "rotate":
        return actions.rotate(caller, ref, call.base_url)
    return {"pause": actions.pause, "resume": actions.resume, "check": actions.check_now}[call.input.action](
        caller, ref
    )


_WAIT = Tool(
    "Wait for events",
    "Sleep until a page watch or monitor has events after the cursor, or ends. No events means not yet: call again "
    "with the cursor. For long waits, run the start reply's wait.curl in the background instead.",
    (WaitArguments,),
    None,
    "reads",
)

TOOLS = {
    "web_poll_start": Tool(
        "Watch a page",
        "Watch a URL (HTML, JSON, feed or text; its JavaScript is not run) and be woken when conditions hold. Choose "
        "the narrowest condition; a change condition takes the first reading as its baseline. Check firstCheck's "
        "values and warnings, then use web_poll_wait.",
        (PageWatchRequest,),
        start,
        "starts",
    ),
    "web_poll_list": _lister("page", "page watches"),
    "web_poll_cancel": Tool(
        "Cancel a page watch",
        "End a page watch for good.",
        (CancelArguments,),
        lambda service, call: service.actions.cancel(call.caller, call.input.job_id),
        "ends",
    ),
    "web_poll_wait": _WAIT,
    "monitor_start": Tool(
        "Start a monitor",
        "Run JavaScript on a timer, to be woken by what tools return. script is an async function body, run now and "
        "each interval, with only: tools.<app>.<tool>(args) (see search_tools; tools.web.get({url, selector?}) is "
        "built in; throws ToolError), emit(data) to wake you, state (JSON kept between runs, 8 KB), stop(reason), "
        "console.log. Compare with state and emit only news; on the first run just record. A run has 200 ms of CPU "
        "and 20 calls. Then use monitor_wait.",
        (MonitorRequest,),
        start,
        "starts",
    ),
    "monitor_wait": _WAIT,
    "monitor_list": _lister("script", "monitors"),
    "monitor_stop": Tool(
        "Stop a monitor",
        "End a monitor for good.",
        (StopArguments,),
        lambda service, call: service.actions.cancel(call.caller, call.input.monitor),
        "ends",
    ),
    "search_tools": Tool(
        "Find tools for a script",
        "Find the tools that a monitor's script may call, with their input schemas.",
        (SearchRequest,),
        lambda service, call: service.apps.search(call.caller, call.input),
        "looks",
    ),
    "watch_preview": Tool(
        "Preview a watch",
        "Try the arguments of web_poll_start or monitor_start once, storing nothing. Shows what each condition reads, "
        "or what the script logs and would emit.",
        (PageWatchRequest, MonitorRequest),
        lambda service, call: service.starter.preview(call.caller, call.input),
        "looks",
    ),
    "watch_update": Tool(
        "Change a watch",
        "Pause, resume, renew or check now a watch of yours, or rotate it to replace a lost secret.",
        (UpdateArguments,),
        _update,
        "changes",
    ),
}


def input_schema(tool: Tool) -> dict[str, Json]:
    """The models' own schema, less all that a model would pay for on every turn and not need."""
    either = len(tool.takes) > 1
    schemas = [model.model_json_schema() for model in tool.takes]
    lean = [_lean(schema, schema.get("$defs", {}), bare=either) for schema in schemas]
    fields = {name: field for each in lean for name, field in each["properties"].items() if name not in tool.without}
    required = {} if either or "required" not in lean[0] else {"required": lean[0]["required"]}
    return {"type": "object", "properties": fields, **required}


def _lean(schema: dict[str, Json], definitions: dict[str, Json], bare: bool) -> dict[str, Json]:
    """References are written out and null is left out, since several clients understand neither."""
    schema = dict(schema)
    if "$ref" in schema:
        return _lean({**definitions[schema.pop("$ref").rpartition("/")[2]], **schema}, definitions, bare)
    if "anyOf" in schema:
        options = [option for option in schema.pop("anyOf") if option != {"type": "null"}]
        if len(options) == 1:
            return _lean({**options[0], **schema}, definitions, bare)
        schema.update(type="string", enum=[value for option in options for value in option["enum"]])
    kept = ["type", "enum", "required", *(() if bare else ("description", "default", "maximum", "maxItems"))]
    lean = {word: schema[word] for word in kept if schema.get(word) not in (None, "")}
    if "properties" in schema:
        lean["properties"] = {name: _lean(field, definitions, bare) for name, field in schema["properties"].items()}
    for word in ("items", "additionalProperties"):
        if isinstance(schema.get(word), dict):
            lean[word] = _lean(schema[word], definitions, bare)
    return lean
