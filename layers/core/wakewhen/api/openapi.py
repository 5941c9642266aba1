"""The OpenAPI document, made from the route table and the models that the routes really use."""

import re
from functools import cache

import msgspec
from pydantic import TypeAdapter

from wakewhen import __version__
from wakewhen.api.table import ROUTES, Route
from wakewhen.api.waiting import PollQuery, StreamQuery, WaitRequest
from wakewhen.model import replies
from wakewhen.model.values import Json

REF = "#/components/schemas/"
TEXT = {"text/plain": {"schema": {"type": "string"}}}


@cache
def openapi() -> dict[str, Json]:
    shapes = {shape for route in ROUTES for shape in (route.reply, *route.takes)}
    shapes |= {replies.RefusalReply, replies.Waited, replies.WaitedMany, replies.Health, replies.PushedEvent}
    adapters: list[Json] = [(shape, "validation", TypeAdapter(shape)) for shape in sorted(shapes, key=_name)]
    schemas = TypeAdapter.json_schemas(adapters, ref_template=REF + "{model}")[1]["$defs"]
    schemas |= msgspec.json.schema_components([PollQuery, StreamQuery, WaitRequest], ref_template=REF + "{name}")[1]

    paths: dict[str, dict[str, Json]] = {}
    for route in ROUTES:
        paths.setdefault(route.path, {})[route.method.lower()] = _keyed(route, schemas)
    paths |= _others(schemas)
    for path, operations in paths.items():
        for method, operation in operations.items():
            operation["operationId"] = "_".join([method, *re.findall(r"[a-z]+", path.removeprefix("/v1"))])
            operation["responses"]["default"] = {"description": "A refusal", "content": _json(replies.RefusalReply)}
            for name in re.findall(r"\{(\w+)\}", path):
                variable = {"name": name, "in": "path", "required": True, "schema": {"type": "string"}}
                operation.setdefault("parameters", []).insert(0, variable)
    pushed = {"requestBody": {"content": _json(replies.PushedEvent)}, "responses": {"200": {"description": "Any 2xx"}}}
    return {
        "openapi": "3.1.0",
        "info": {"title": "wakewhen", "version": __version__, "license": {"name": "MIT", "identifier": "MIT"}},
        "security": [{"key": []}],
        "paths": paths,
        "webhooks": {"event": {"post": {"summary": "An event, signed as Standard Webhooks has it", **pushed}}},
        "components": {"schemas": schemas, "securitySchemes": {"key": {"type": "http", "scheme": "bearer"}}},
    }


def _name(shape: type) -> str:
    return shape.__name__


def _json(*shapes: type) -> Json:
    refs = [{"$ref": REF + _name(shape)} for shape in shapes]
    return {"application/json": {"schema": refs[0] if len(refs) == 1 else {"anyOf": refs}}}


def _query(shape: type, schemas: Json) -> Json:
    fields = schemas.pop(_name(shape))["properties"]
    return [{"name": name, "in": "query", "schema": schema} for name, schema in fields.items()]


def _keyed(route: Route, schemas: Json) -> Json:
    operation: Json = {
        "summary": route.summary,
        "responses": {str(route.status): {"description": "Done", "content": _json(route.reply)}},
    }
    if route.takes and route.method == "GET":
        operation["parameters"] = _query(route.takes[0], schemas)
    elif route.takes:
        operation["requestBody"] = {"required": True, "content": _json(*route.takes)}
    if route.starts:
        operation["parameters"] = [{"name": "Idempotency-Key", "in": "header", "schema": {"type": "string"}}]
    return operation


def _open(summary: str, content: Json, also: Json = None, **rest: Json) -> Json:
    responses = {"200": {"description": "Done", "content": content}, **(also or {})}
    return {"summary": summary, "security": [], "responses": responses, **rest}


def _others(schemas: Json) -> Json:
    """The routes that the table does not hold: those opened by a watch's secret or by nothing, and MCP."""
    an_object = {"application/json": {"schema": {"type": "object"}}}
    no_lines = {"204": {"description": "Nothing yet"}, "410": {"description": "The watch has ended", "content": TEXT}}
    wait_body = {"required": True, "content": _json(WaitRequest)}
    waited = TEXT | _json(replies.Waited)
    mcp = {
        "summary": "The MCP server, over stateless Streamable HTTP",
        "requestBody": {"required": True, "content": an_object},
        "responses": {
            "200": {"description": "A JSON-RPC reply", "content": {**an_object, "text/event-stream": {}}},
            "202": {"description": "A notification was accepted"},
            "4XX": {"description": "A JSON-RPC error, or a refusal"},
        },
    }
    return {
        "/m/{secret}": {"get": _open("Wait for events", waited, no_lines, parameters=_query(PollQuery, schemas))},
        "/m/{secret}/stream": {"get": _open("Stream events", TEXT, parameters=_query(StreamQuery, schemas))},
        "/m/{secret}/help": {"get": _open("Explain how to wait", TEXT)},
        "/v1/wait": {"post": _open("Wait on up to 50 watches", _json(replies.WaitedMany), requestBody=wait_body)},
        "/mcp": {"post": mcp},
        "/console": {"get": _open("The console", {"text/html": {"schema": {"type": "string"}}})},
        "/openapi.json": {"get": _open("This document", an_object)},
        "/healthz": {"get": _open("Whether the service is up", _json(replies.Health))},
    }
