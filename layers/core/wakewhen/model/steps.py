"""A watch as it was read, and the step that a rule takes from there."""

from typing import NamedTuple

from msgspec import Struct

from wakewhen.model.replies import EventKind
from wakewhen.model.state import State
from wakewhen.model.values import Json
from wakewhen.model.watch import Definition


class Watch(NamedTuple):
    definition: Definition
    state: State
    stamp: str


class Happening(NamedTuple):
    """An event that has no number yet."""

    kind: EventKind
    data: Json


class Step(Struct, frozen=True):
    """All of it is committed, or none."""

    state: State
    happenings: tuple[Happening, ...] = ()
    bodies: dict[int, bytes] = {}
    """New baseline bodies, by the index of their condition. A script's state is number 0."""

    @property
    def triggers(self) -> int:
        return sum(happening.kind == "poll.triggered" for happening in self.happenings)
