"""The interface that every source implements."""

from collections.abc import Callable
from typing import NamedTuple, Protocol, TypeVar

from wakewhen.accounts.records import Owner
from wakewhen.conditions.readings import ConditionMemory
from wakewhen.conditions.spec import ConditionSet
from wakewhen.content.page import Page, PageMemory
from wakewhen.schedules.timetable import Timetable
from wakewhen.sources.memory import RecentEmits, ScriptRecord
from wakewhen.sources.outcomes import Outcome

Spec = TypeVar("Spec", contravariant=True)


class CheckContext(NamedTuple):
    """What a source may know of the watch that is being checked."""

    ref: str
    owner: Owner
    schedule: Timetable
    conditions: ConditionSet
    readings: ConditionMemory
    page: PageMemory
    emits: RecentEmits
    load_baseline: Callable[[int], bytes]
    load_script_record: Callable[[], ScriptRecord]
    seconds: float
    """The time that the check has left."""
    may_skip: bool
    """Whether content that has not changed since the last check may go unread."""
    preview: bool
    lifetime: float
    """How many seconds the watch was started or renewed for."""
    counted_demand: int
    """The tool calls a day that its owner's counter holds for this watch so far."""


class Source(Protocol[Spec]):
    def validate(self, spec: Spec, owner: Owner) -> None:
        """Raise a Refusal that names the field, if a watch on this source could never work."""

    def get(self, spec: Spec, context: CheckContext) -> Page | Outcome:
        """Return content for the conditions to read, or the check's outcome if there is nothing to read.

        Raises CheckFailed.
        """
