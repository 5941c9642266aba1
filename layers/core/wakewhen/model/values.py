"""JSON values, their one compact spelling, and the digests by which they are compared."""

from typing import Any, TypeAlias

import msgspec
import xxhash

Json: TypeAlias = Any


def encode(value: Json) -> bytes:
    """Compact UTF-8 JSON: the spelling in which every size limit is measured."""
    return msgspec.json.encode(value)


def digest(data: bytes) -> str:
    """A short fingerprint for noticing change. Never use it on a secret."""
    return xxhash.xxh3_64_hexdigest(data)


def shorten(text: str, size: int) -> str:
    """The start of `text`, in at most `size` bytes of UTF-8, with an ellipsis if it was cut."""
    data = text.encode()
    return text if len(data) <= size else data[: max(size - 3, 0)].decode(errors="ignore") + "…"


def whole_characters(text: str) -> str:
    """With U+FFFD for each lone surrogate."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
