"""A watch as it was read, and an update to it."""

from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from wakewhen.model.replies import EventKind
from wakewhen.model.values import Json
from wakewhen.sources.memory import ScriptRecord
from wakewhen.watches.definition import Definition
from wakewhen.watches.history import StoredRow
from wakewhen.watches.state import State


class Watch(NamedTuple):
    definition: Definition
    state: State
    stamp: str


class PendingEvent(NamedTuple):
    """An event that has no number yet."""

    kind: EventKind
    data: Json


class Update(Struct, frozen=True):
    """What one commit changes. All of it is stored, or none."""

    state: State
    events: tuple[PendingEvent, ...] = ()
    baselines: dict[str, bytes] = {}
    """New baseline bodies, by condition id."""
    script_record: ScriptRecord | None = None
    history_row: StoredRow | None = None
    definition: Definition | None = None
    """A new revision, which `state` names."""

    @property
    def triggers(self) -> int:
        return sum(event.kind == "poll.triggered" for event in self.events)


def with_lease(state: State, until: float) -> Update:
    """Take the lease until this time, or with 0, release it."""
    return Update(replace(state, activity=replace(state.activity, lease_until=until)))
