"""How a typed function becomes an MCP tool, and what a model is told about it."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from types import UnionType
from typing import Any, Literal, TypeVar, get_args

import mcp_types as types

from wakewhen.api.context import Context
from wakewhen.model.limits import LAST_SEQ
from wakewhen.model.requests import Request
from wakewhen.model.values import Json

Arguments = TypeVar("Arguments", bound=Request)
Effect = Literal["reads_records", "reads_outside", "starts", "changes", "ends"]
"""What a tool does, which decides its annotations. `reads_records` sees only this service's own records."""


@dataclass(frozen=True)
class Tool:
    name: str
    title: str
    description: str
    effect: Effect
    takes: type[Request] | UnionType
    serve: Callable[[Context, Any], Any]
    """A coroutine function if the tool waits. Any other runs in a thread."""
    hidden: tuple[str, ...]
    """Arguments that are accepted, but left out of the schema."""
    brief: tuple[str, ...]
    """Arguments for which the schema gives only the type, because another tool describes them."""

    @cached_property
    def listing(self) -> types.Tool:
        read_only = self.effect in ("reads_records", "reads_outside")
        annotations = types.ToolAnnotations(
            read_only_hint=read_only,
            destructive_hint=None if read_only else self.effect != "starts",
            idempotent_hint=True if self.effect == "ends" else None,
            open_world_hint=self.effect in ("reads_outside", "starts", "changes"),
        )
        return types.Tool(
            name=self.name,
            title=self.title,
            description=self.description,
            input_schema=self._input_schema(),
            annotations=annotations,
        )

    def _input_schema(self) -> dict[str, Json]:
        """The arguments' JSON Schema, shortened because it costs an agent tokens on every turn."""
        models = get_args(self.takes) or (self.takes,)
        schemas = [model.model_json_schema() for model in models]
        fields = {
            name: _simplify(field, schema.get("$defs", {}), name in self.brief)
            for schema in schemas
            for name, field in schema["properties"].items()
            if name not in self.hidden
        }
        required = [] if len(models) > 1 else schemas[0].get("required")
        return {"type": "object", "properties": fields, **({"required": required} if required else {})}


def tool(
    title: str, effect: Effect, hidden: tuple[str, ...] = (), brief: tuple[str, ...] = ()
) -> Callable[[Callable[[Context, Arguments], object]], Tool]:
    """Make a tool of a function. Clients see its name, its docstring and the schema of its `arguments`."""

    def make(serve: Callable[[Context, Arguments], object]) -> Tool:
        description = " ".join((serve.__doc__ or "").split())
        takes = inspect.signature(serve).parameters["arguments"].annotation
        return Tool(serve.__name__, title, description, effect, takes, serve, hidden, brief)

    return make


def _simplify(schema: dict[str, Json], definitions: dict[str, Json], brief: bool) -> dict[str, Json]:
    """Keep only a schema's useful keywords. Inline references and drop null, which several clients cannot read."""
    schema = dict(schema)
    if "$ref" in schema:
        return _simplify({**definitions[schema.pop("$ref").rpartition("/")[2]], **schema}, definitions, brief)
    if "const" in schema:
        schema["enum"] = [schema["const"]]
    if "anyOf" in schema:
        options = [option for option in schema.pop("anyOf") if option != {"type": "null"}]
        if len(options) == 1:
            return _simplify({**options[0], **schema}, definitions, brief)
        choices = [_simplify(option, definitions, brief=False) for option in options]
        if all("enum" in choice for choice in choices):
            schema.update(type="string", enum=[value for choice in choices for value in choice["enum"]])
        else:
            # For a type such as `"auto" | bool`, offer only the bool. Leaving the field out gives "auto".
            schema = {**next(choice for choice in choices if "enum" not in choice), **schema, "default": None}
    if brief:
        items = {"items": {"type": "object"}} if schema.get("type") == "array" else {}
        return {"type": schema["type"], **items}
    kept = ("type", "enum", "required", "description", "default", "maximum")
    simple = {word: schema[word] for word in kept if schema.get(word) not in (None, "", 0, LAST_SEQ)}
    if "properties" in schema:
        simple["properties"] = {
            name: _simplify(field, definitions, brief) for name, field in schema["properties"].items()
        }
    for word in ("items", "additionalProperties"):
        if isinstance(schema.get(word), dict):
            simple[word] = _simplify(schema[word], definitions, brief)
    return simple
