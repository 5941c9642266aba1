"""Reading the scripts and the JSON or YAML requests that users keep in files."""

import json
import re
from collections import Counter
from contextlib import suppress
from itertools import count
from typing import TYPE_CHECKING

import click

from wakewhen.model.limits import KB, REQUEST_BYTES
from wakewhen.model.values import Json

if TYPE_CHECKING:
    from yaml import Node

MOST_VALUES = 100_000


def read_text(path: str) -> str:
    """Read a file of UTF-8 or UTF-16, with or without a byte order mark. The path "-" is standard input."""
    try:
        with click.open_file(path, "rb") as file:
            data: bytes = file.read(REQUEST_BYTES + 1)
    except OSError as error:
        raise ValueError(f"{path} cannot be read: {error.strerror}.") from None
    if len(data) > REQUEST_BYTES:
        raise ValueError(f"{_named(path)} is over {REQUEST_BYTES // KB} KB, which is the most that a request may be.")
    if not data:
        raise ValueError(f"{_named(path)} is empty.")
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise ValueError(f"{_named(path)} is not UTF-8 at line {line}. Save it as UTF-8.") from None


def read_fields(path: str) -> dict[str, Json]:
    return _without_nulls(_an_object(_read(path), _named(path)))


def read_list(path: str) -> list[dict[str, Json]]:
    entries = _read(path)
    if not isinstance(entries, list):
        raise ValueError(f"{_named(path)} must hold a list of start requests. In YAML, each begins with a dash.")
    return [_without_nulls(_an_object(each, f"Watch {number}")) for number, each in enumerate(entries, 1)]


def parse_fields(text: str, source: str, is_json: bool = False) -> dict[str, Json]:
    return _an_object(_parse(text, source, is_json), source)


def _read(path: str) -> Json:
    text, name = read_text(path), path.lower()
    looks_like_json = re.match(r'\s*(\{|\[\s*\{\s*")', text) and not name.endswith((".yaml", ".yml"))
    return _parse(text, _named(path), name.endswith(".json") or bool(looks_like_json))


def _without_nulls(fields: dict[str, Json]) -> dict[str, Json]:
    """As in the API, null stands for a field left out."""
    return {field: value for field, value in fields.items() if value is not None}


def _parse(text: str, source: str, is_json: bool) -> Json:
    try:
        return json.loads(text, object_pairs_hook=_unique) if is_json else _yaml(text)
    except RecursionError:
        raise ValueError(f"{source} is nested too deeply.") from None
    except json.JSONDecodeError as error:
        hint = "JSON needs straight double quotes, and has no comments or trailing commas."
        raise ValueError(f"{source}: line {error.lineno}, column {error.colno}: {error.msg}. {hint}") from None
    except ValueError as error:
        raise ValueError(f"{source}: {error}") from None


def _an_object(fields: Json, source: str) -> dict[str, Json]:
    if not isinstance(fields, dict):
        raise ValueError(f"{source} must hold one object, with its fields by name.")
    return fields


def literal(text: str) -> Json:
    """Read text as a number, boolean or null if JSON would write it just so. "no", "1.10" and "007" stay text."""
    with suppress(ValueError):
        if re.fullmatch(r"true|false|null|-?[0-9.]+", text) and json.dumps(value := json.loads(text)) == text:
            return value
    return text


def _named(path: str) -> str:
    return "Standard input" if path == "-" else path


def _unique(pairs: list[tuple[str, Json]]) -> dict[str, Json]:
    for name, times in Counter(name for name, _ in pairs).items():
        if times > 1:
            raise ValueError(f"{name} is given twice. Keep one.")
    return dict(pairs)


def _yaml(text: str) -> Json:
    import yaml

    values = count()

    def convert(node: "Node") -> Json:
        if next(values) > MOST_VALUES:
            raise ValueError(f"its aliases make more than {MOST_VALUES:,} values.")
        if isinstance(node, yaml.MappingNode):
            return _unique([(str(key.value), convert(value)) for key, value in node.value])
        if isinstance(node, yaml.ScalarNode):
            return node.value if node.style else _unquoted(node, text)
        return [convert(item) for item in node.value]

    try:
        root = yaml.compose(text, yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        problem = ", ".join(filter(None, [error.context, error.problem]))
        usual = "Check the indentation, and quote values that hold punctuation."
        hint = "YAML takes spaces, not tabs." if "\\t" in problem else usual
        raise ValueError(
            f"line {error.problem_mark.line + 1 if error.problem_mark else 1}: {problem}. {hint}"
        ) from None
    except yaml.YAMLError as error:
        raise ValueError(" ".join(str(error).split())) from None
    return root and convert(root)


def _unquoted(node: "Node", text: str) -> Json:
    """Read an unquoted scalar. Refuse one followed by the likes of #price, which YAML takes for a comment."""
    if re.compile(r" +#[^\s#]").match(text, node.end_mark.index):
        raise ValueError(
            f"line {node.end_mark.line + 1}: # starts a comment. Put the value in quotes, or a space after the #."
        )
    word = node.value.lower()
    return None if word in ("", "~") else literal(word if word in ("true", "false", "null") else node.value)
