"""JSON values and text: serialising, digests, shortening and the repair of lone surrogates."""

import re
from typing import Any, TypeAlias

import msgspec
import xxhash

Json: TypeAlias = Any

_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")
_ESCAPE = re.compile(r"\\(?:\\|ud[89ab]\w\w\\ud[c-f]\w\w|(?P<lone>ud[89a-f]\w\w))", re.IGNORECASE)


def encode(value: Json) -> bytes:
    """Serialise as compact UTF-8 JSON. Every size limit is measured in this form."""
    return msgspec.json.encode(value)


def digest(data: bytes) -> str:
    """A short fingerprint for noticing change. Never use it on a secret."""
    return xxhash.xxh3_64_hexdigest(data)


def shorten(text: str, size: int) -> str:
    """The start of `text`, in at most `size` bytes of UTF-8, with an ellipsis if it was cut."""
    data = text.encode()
    return text if len(data) <= size else data[: max(size - 3, 0)].decode(errors="ignore") + "…"


def whole_characters(text: str) -> str:
    """Replace each lone surrogate with U+FFFD."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def whole_characters_in_json(text: str) -> str:
    """Replace each lone surrogate that JSON text holds as an escape, such as `\\ud83d`, with U+FFFD."""
    if not _SURROGATE_ESCAPE.search(text):
        return text
    return _ESCAPE.sub(lambda escape: "\ufffd" if escape["lone"] else escape[0], text)
