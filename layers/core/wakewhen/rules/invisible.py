"""Removes the invisible characters in which outside text could hide words from a person and show them to a model."""

import re
from collections.abc import Callable
from typing import Any, TypeVar

from msgspec import Struct
from msgspec.structs import asdict, replace

Value = TypeVar("Value")

# C1 controls, direction marks, zero-width spaces, fillers and tag characters.
_NEVER_NEEDED = (
    "\x80-\x84\x86-\x9f\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u200b\u200e\u200f\u202a-\u202e\u2060-\u206f\u3164\ufeff"
    "\uffa0\ufff0-\ufffb\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e00ff\U000e01f0-\U000e0fff"
)
_JOINERS = "\u200c\u200d"
_SELECTORS = "\u180b-\u180f\ufe00-\ufe0f\U000e0100-\U000e01ef"

INVISIBLE_RUN = re.compile(f"[{_NEVER_NEEDED}{_JOINERS}{_SELECTORS}]+")
_UNNEEDED = re.compile(f"[{_NEVER_NEEDED}]")
_SHAPING = re.compile(f"[{_SELECTORS}]?[{_JOINERS}]?")
_BLACK_FLAG = "\U0001f3f4"
_FLAG_TAGS = tuple("".join(chr(0xE0000 + ord(c)) for c in f"{code}\x7f") for code in ("gbeng", "gbsct", "gbwls"))


def needed_part(run: re.Match[str]) -> str:
    """The part of an `INVISIBLE_RUN` to keep: a flag's tags, or at most one variation selector and one joiner.

    Emoji and scripts such as Persian need these. They have no use between ASCII characters, or in greater numbers.
    """
    before, after = run.string[max(run.start() - 1, 0) : run.start()], run.string[run.end() : run.end() + 1]
    if before == _BLACK_FLAG and run[0] in _FLAG_TAGS:
        return run[0]
    shaping = _UNNEEDED.sub("", run[0])
    return shaping if _SHAPING.fullmatch(shaping) and not (before + after).isascii() else ""


def visible(text: str) -> str:
    return text if text.isascii() else INVISIBLE_RUN.sub(needed_part, text)


def cleaned(value: Value, clean: Callable[[str], str] = visible) -> Value:
    """A copy of JSON or of a Struct, with `clean` applied to every string. Bytes are left as they are."""
    result: Any = value
    if isinstance(value, str):
        result = clean(value)
    elif isinstance(value, dict):
        result = {cleaned(key, clean): cleaned(item, clean) for key, item in value.items()}
    elif isinstance(value, list):
        result = [cleaned(item, clean) for item in value]
    elif isinstance(value, tuple):
        result = getattr(value, "_make", tuple)(cleaned(item, clean) for item in value)
    elif isinstance(value, Struct):
        result = replace(value, **{name: cleaned(item, clean) for name, item in asdict(value).items() if item})
    return result  # type: ignore[no-any-return]
