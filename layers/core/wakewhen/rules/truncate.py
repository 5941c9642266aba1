"""Truncates values to fit in an event. Long strings are shortened first, and only then are members dropped.

Where a string has an old and a new version, the part that is kept is where they start to differ.
"""

import json
from collections.abc import Sequence

from wakewhen.model.values import Json

DEEPEST = 24
STRING_LIMITS = (2000, 1000, 500, 250, 120)
LINK_CHARS = 600


def measure(value: Json) -> int:
    """Return the size as JSON at its longest: with a space after each separator, and all but ASCII escaped."""
    return len(json.dumps(value))


def shared_start(one: str, other: str) -> int:
    """How many leading characters two strings have in common."""
    low, high = 0, min(len(one), len(other))
    while low < high:
        middle = (low + high + 1) // 2
        if one[low:middle] == other[low:middle]:
            low = middle
        else:
            high = middle - 1
    return low


def window(text: str, chars: int, focus: int = 0) -> str:
    """At most `chars` characters from a little before `focus`, with an ellipsis at each cut."""
    if len(text) <= chars:
        return text
    start = max(focus - chars // 4, 0)
    part = "…" + text[start + 1 : start + chars + 1] if start else text[: chars + 1]
    return part if len(part) <= chars else part[: chars - 1] + "…"


def shares(sizes: Sequence[int], room: int) -> list[int]:
    """Divide `room` evenly among `sizes`. What a small one does not need goes to the larger ones."""
    given = [0] * len(sizes)
    for done, index in enumerate(sorted(range(len(sizes)), key=sizes.__getitem__)):
        given[index] = min(sizes[index], room // (len(sizes) - done))
        room -= given[index]
    return given


def fit(fields: dict[str, Json], room: int) -> tuple[dict[str, Json], bool]:
    """Cut `fields` to `room` bytes by `measure`, keeping every key. Also return whether anything was cut."""
    room -= measure(dict.fromkeys(fields))
    others = _counterparts(fields)
    for chars in (room, *(limit for limit in STRING_LIMITS if limit < room)):
        copies = {key: _Truncated(value, others.get(key), chars, room) for key, value in fields.items()}
        if sum(copy.size for copy in copies.values()) <= room and not any(copy.dropped for copy in copies.values()):
            break
    else:
        rooms = shares([room if copy.dropped else copy.size for copy in copies.values()], room)
        copies = {
            key: _Truncated(fields[key], others.get(key), chars, own) for key, own in zip(fields, rooms, strict=True)
        }
    return {key: copy.value for key, copy in copies.items()}, any(c.dropped or c.shortened for c in copies.values())


def _counterparts(fields: dict[str, Json]) -> dict[str, Json]:
    """For each side of a before-and-after pair, the other side."""
    pairs = [pair for pair in (("value", "previous"), ("added", "removed")) if pair[0] in fields and pair[1] in fields]
    return {key: fields[other] for pair in pairs for key, other in (pair, pair[::-1])}


class _Truncated:
    """A copy of as much of a value as fits in `room` bytes, with no string over `chars`.

    `other` is the value's old or new version, if it has one. Copying stops once the room is full.
    """

    def __init__(self, value: Json, other: Json, chars: int, room: int) -> None:
        self._chars, self._room = chars, room
        self.size = 0
        self.shortened = self.dropped = False
        self.value = self._take(value, other, 0)
        if self.size > room:
            self.value = self._string_or_null(value, other)

    def _take(self, value: Json, other: Json, depth: int) -> Json:
        if isinstance(value, str):
            value = self._string(value, other, self._chars)
        elif isinstance(value, list | dict):
            if depth < DEEPEST:
                self.size += 2
                return self._list(value, other, depth) if isinstance(value, list) else self._object(value, depth)
            self.shortened, value = True, "…"
        self.size += measure(value)
        return value

    def _string(self, text: str, other: Json, chars: int) -> str:
        if text.startswith(("https://", "http://")) and chars == self._chars:
            chars = max(chars, LINK_CHARS)
        if len(text) <= chars:
            return text
        self.shortened = True
        return window(text, chars, shared_start(text, other) if isinstance(other, str) and other != text else 0)

    def _list(self, members: list[Json], other: Json, depth: int) -> list[Json]:
        kept: list[Json] = []
        others = iter(other if isinstance(other, list) else ())
        for member in members:
            before, was_whole = self.size, not self.dropped
            self.size += 2
            copy = self._take(member, next(others, None), depth + 1)
            if self.size > self._room or (kept and was_whole and self.dropped):
                self.size, self.dropped = before, True
                break
            kept.append(copy)
            if was_whole and self.dropped:
                break
        return kept

    def _object(self, members: dict[str, Json], depth: int) -> dict[str, Json]:
        kept: dict[str, Json] = {}
        others = _counterparts(members)
        # Plain members first: an item's id and title matter more than the lists nested in it.
        for key in sorted(members, key=lambda name: isinstance(members[name], list | dict)):
            before = self.size
            self.size += measure(key) + 4
            copy = self._take(members[key], others.get(key), depth + 1)
            if self.size > self._room:
                self.size, self.dropped = before, True
                break
            kept[key] = copy
        return kept if self.dropped else {key: kept[key] for key in members}

    def _string_or_null(self, value: Json, other: Json) -> Json:
        """The last resort for a value that does not fit: a string is shortened until it does, and any other is null."""
        self.dropped = True
        chars = min(self._chars, self._room)
        while isinstance(value, str) and (chars := chars * 3 // 4):
            if measure(text := self._string(value, other, chars)) <= self._room:
                return text
        return None
