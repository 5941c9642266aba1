"""Parses JSON leniently, and compares, serialises and walks JSON values."""

import json
import math
import re
from collections.abc import Callable, Iterator
from decimal import Decimal

import msgspec

from wakewhen.model.values import Json, whole_characters_in_json

_ASSIGNED = re.compile(r"(?:=|\A\s*(?:<!--|(?://|/\*)?\s*<!\[CDATA\[(?:\s*\*/)?))\s*(?=[{\[])")
"""What comes before JSON in a script: an `=`, or the start of a comment or a CDATA section."""
_PLAIN_DECIMAL = re.compile(r"\s*[-+]?(?:\d{1,300}(?:\.\d{1,300})?|\.\d{1,300})\s*", re.ASCII)
_PLAIN_KEY = re.compile(r"(?!\$)[\w@$:-]+")


def from_decimal(number: Decimal) -> int | float:
    """Convert to a JSON number. A whole one is always an int, so that 1 and 1.0 are serialised alike."""
    return int(number) if number == number.to_integral_value() else float(number)


def _float(literal: str) -> Json:
    """Read a float's literal. A whole number becomes an int, and one too large for a float stays a string."""
    number = float(literal)
    if not math.isfinite(number):
        return literal
    if not number.is_integer() or abs(number) >= 1e40:
        return number
    return int(number) if abs(number) < 2**53 else int(Decimal(literal))


# NaN and raw line breaks in strings are not JSON, but servers send them.
_DECODER = json.JSONDecoder(parse_float=_float, parse_constant=lambda _: None, strict=False)


def parse(text: str) -> Json:
    """Parse JSON leniently, or raise ValueError."""
    return _DECODER.decode(whole_characters_in_json(text))


def parse_embedded(text: str) -> Json:
    """Parse an element's JSON, which may be wrapped in a comment or assigned to a variable. Raises ValueError."""
    text = whole_characters_in_json(text).strip()
    if text.startswith(("{", "[")):
        return _DECODER.raw_decode(text)[0]
    for _, start in zip(range(10), _ASSIGNED.finditer(text), strict=False):
        try:
            value = _DECODER.raw_decode(text, start.end())[0]
        except ValueError:
            continue
        # Scripts often begin with an empty default, as in `window.app = {}`.
        if value:
            return value
    return _DECODER.decode(text)


def canonical(value: Json) -> bytes:
    """Serialise with sorted keys, so that the order of an object's members makes no difference."""
    return msgspec.json.encode(value, order="sorted")


def as_number(value: Json) -> Decimal | None:
    """Return the exact value of a number or of a plain decimal string, and None for anything else."""
    if isinstance(value, str):
        return Decimal(value.strip()) if _PLAIN_DECIMAL.fullmatch(value) else None
    return Decimal(repr(value)) if isinstance(value, int | float) and not isinstance(value, bool) else None


def same(one: Json, other: Json, normalise: Callable[[str], str] = str) -> bool:
    """Return whether two values are equal. `true` is not 1, "1.0" is 1, and strings are compared after `normalise`."""
    if isinstance(one, str) and isinstance(other, str):
        return normalise(one) == normalise(other)
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(same(a, b, normalise) for a, b in zip(one, other, strict=True))
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(same(value, other[key], normalise) for key, value in one.items())
    number = as_number(one)
    return one is other if number is None else number == as_number(other)


def path_to(parent: str, key: str | int) -> str:
    """Return a member's path, written so that a condition or an `ignore` entry can use it."""
    if isinstance(key, int):
        return f"{parent}[{key}]"
    if _PLAIN_KEY.fullmatch(key):
        return f"{parent}.{key}" if parent else key
    return f"{parent}[{json.dumps(key, ensure_ascii=False)}]"


def members(value: Json) -> Iterator[tuple[str | int, Json]]:
    """Yield the keys and values of an object, or the indexes and values of an array."""
    return iter(value.items()) if isinstance(value, dict) else enumerate(value if isinstance(value, list) else ())


def scalars(value: Json, keys: bool = False) -> Iterator[Json]:
    """Yield everything in a value that is not an object or an array, in order; the keys too if asked."""
    stack = [value]
    while stack:
        top = stack.pop()
        if isinstance(top, dict):
            stack += reversed([part for member in top.items() for part in member] if keys else top.values())
        elif isinstance(top, list):
            stack += reversed(top)
        else:
            yield top


def with_strings(value: Json, rewrite: Callable[[str], str]) -> Json:
    """Return a copy in which every string value is rewritten."""
    if isinstance(value, dict):
        return {key: with_strings(member, rewrite) for key, member in value.items()}
    if isinstance(value, list):
        return [with_strings(member, rewrite) for member in value]
    return rewrite(value) if isinstance(value, str) else value


def as_text(value: Json) -> str:
    return value if isinstance(value, str) else msgspec.json.encode(value).decode()
