"""Keeping a watch's state within one write unit, by cutting the values that are only ever shown, never compared."""

from collections.abc import Sequence

from msgspec.structs import replace

from wakewhen.model.limits import STATE_BYTES
from wakewhen.model.state import Mark, State
from wakewhen.model.values import Json, encode, shorten


def fitted(state: State) -> tuple[State, bytes]:
    """The state as it is to be stored, and its spelling."""
    spelled = encode(state)
    if len(spelled) <= STATE_BYTES or not state.marks:
        return state, spelled
    bare = replace(state, marks=with_values(state.marks, [None] * len(state.marks)), reportable=False)
    share = (STATE_BYTES - len(encode(bare))) // len(state.marks)
    state = replace(bare, marks=with_values(state.marks, [_within(mark.value, share) for mark in state.marks]))
    return state, encode(state)


def with_values(marks: Sequence[Mark], values: Sequence[Json]) -> tuple[Mark, ...]:
    return tuple([Mark(mark.memo, mark.unknowns, mark.holds, value) for mark, value in zip(marks, values, strict=True)])


def _within(value: Json, size: int) -> Json:
    spelled = encode(value)
    if len(spelled) <= max(size, len(b"false")):
        return value
    text = value if isinstance(value, str) else spelled.decode()
    room = size + len(b'""')
    while size > 3 and len(encode(text := shorten(text, size))) > room:
        size -= 4
    return text if size > 3 else None
