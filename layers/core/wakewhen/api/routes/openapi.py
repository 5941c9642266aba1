"""The OpenAPI document: what Powertools generates, plus the waits and MCP, which other functions serve."""

import re

import msgspec
from aws_lambda_powertools.event_handler.openapi.models import HTTPBearer, License
from pydantic import TypeAdapter

from wakewhen import __version__
from wakewhen.api.routes.resolver import PUBLIC, ApiResolver
from wakewhen.api.waiting import WAIT_ROUTES, WaitRoute
from wakewhen.model import replies
from wakewhen.model.values import Json
from wakewhen.watches.starting.requests import edit_model

REF = "#/components/schemas/"
UNUSED = ("ValidationError", "HTTPValidationError", "ResponseValidationError")
"""Powertools' own error shapes. Ours is RefusalReply."""
TEXT = {"text/plain": {"schema": {"type": "string"}}}
AN_OBJECT = {"application/json": {"schema": {"type": "object"}}}
MCP = {
    "summary": "The MCP server, over stateless Streamable HTTP",
    "requestBody": {"required": True, "content": AN_OBJECT},
    "responses": {
        "200": {"description": "A JSON-RPC reply", "content": {**AN_OBJECT, "text/event-stream": {}}},
        "202": {"description": "A notification was accepted"},
        "4XX": {"description": "A JSON-RPC error, or a refusal"},
    },
}


def openapi(api: ApiResolver) -> dict[str, Json]:
    document = api.get_openapi_schema(
        title="wakewhen",
        version=__version__,
        license_info=License(name="MIT", identifier="MIT"),
        security_schemes={"key": HTTPBearer()},
        security=[{"key": []}],
    ).model_dump(mode="json", by_alias=True, exclude_none=True)
    paths, schemas = document["paths"], document["components"]["schemas"]
    for name in UNUSED:
        schemas.pop(name, None)

    def content(shape: type) -> Json:
        schema = TypeAdapter(shape).json_schema(ref_template=REF + "{model}")
        schemas.update(schema.pop("$defs", {}), **{shape.__name__: schema})
        return {"application/json": {"schema": {"$ref": REF + shape.__name__}}}

    for route in WAIT_ROUTES:
        reply = (content(route.reply) if route.reply else {}) | (TEXT if route.text else {})
        paths[route.path] = {route.method.lower(): _wait_operation(route, reply)}
    paths["/v1/watches/{ref}"]["patch"]["requestBody"]["content"] = content(edit_model())
    paths["/mcp"] = {"post": MCP}
    refusal = {"description": "A refusal", "content": content(replies.RefusalReply)}
    for path, operations in paths.items():
        for method, operation in operations.items():
            operation["operationId"] = "_".join([method, *re.findall(r"[a-z]+", path.removeprefix("/v1"))])
            operation["responses"]["default"] = refusal
    pushed = {
        "summary": "An event, signed as Standard Webhooks specifies",
        "requestBody": {"content": content(replies.PushedEvent)},
        "responses": {"200": {"description": "Any 2xx"}},
    }
    return {**document, "webhooks": {"event": {"post": pushed}}}


def _wait_operation(route: WaitRoute, reply: Json) -> Json:
    variables = re.findall(r"\{(\w+)\}", route.path)
    operation: Json = {
        "summary": route.summary,
        "parameters": [
            {"name": name, "in": "path", "required": True, "schema": {"type": "string"}} for name in variables
        ],
        "responses": {"200": {"description": "Successful Response", "content": reply}},
        **({} if route.needs_key else {"security": PUBLIC}),
    }
    if route.reply and route.text:
        operation["responses"]["204"] = {"description": "Nothing yet"}
        operation["responses"]["410"] = {"description": "The watch has ended", "content": TEXT}
    schema = msgspec.json.schema(route.takes)["$defs"][route.takes.__name__]
    if route.method == "GET":
        fields = schema["properties"].items()
        operation["parameters"] += [{"name": name, "in": "query", "schema": field} for name, field in fields]
    else:
        operation["requestBody"] = {"required": True, "content": {"application/json": {"schema": schema}}}
    return operation
