"""Keeps a stored state within one DynamoDB write unit, by cutting values that are only shown and never compared."""

from msgspec.structs import replace

from wakewhen.model.limits import STATE_BYTES
from wakewhen.model.values import Json, encode, shorten
from wakewhen.watches.state import State


def trimmed(state: State) -> tuple[State, bytes]:
    """Return the trimmed state and its serialised bytes."""
    body, marks = encode(state), state.readings.marks
    if len(body) <= STATE_BYTES or not marks:
        return state, body
    state = _with_values(state, [None] * len(marks))
    if len(encode(state)) > STATE_BYTES:
        state = replace(state, page=state.page.without_shortcuts())
    share = (STATE_BYTES - len(encode(state))) // len(marks)
    state = _with_values(state, [within(mark.value, share) for mark in marks])
    return state, encode(state)


def _with_values(state: State, values: list[Json]) -> State:
    return replace(state, readings=replace(state.readings.with_values(values), reportable=False))


def within(value: Json, size: int) -> Json:
    """The value if its JSON fits in `size` bytes, or else the start of its text."""
    body = encode(value)
    if len(body) <= max(size, len(b"false")):
        return value
    text = value if isinstance(value, str) else body.decode()
    room = size + len(b'""')
    while size > 3 and len(encode(text := shorten(text, size))) > room:
        size -= 4
    return text if size > 3 else None
