"""What conditions read from content, and what a watch remembers of it."""

from collections.abc import Callable, Sequence
from typing import Self, TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from wakewhen.conditions.spec import ConditionSet
from wakewhen.model.values import Json
from wakewhen.model.warnings import CheckWarning


class Baseline(Struct, frozen=True, omit_defaults=True):
    """What a change condition compares with. Only the reader of pages knows what the two parts mean.

    The mark (ASCII, up to MARK_CHARS) comes with every check and is enough to see that nothing changed.
    The body (up to BASELINE_BYTES) is stored apart and loaded on demand; None leaves the stored one as it is.
    """

    mark: str
    body: bytes | None = None


class Reading(Struct, frozen=True, omit_defaults=True):
    """One condition's view of one page. `value` and `details` are already cut to fit an event."""

    holds: bool | None
    """None is unknown. `not` has been applied."""
    value: Json = None
    digest: str = ""
    """Of an absolute condition's whole value, so that a new value can be told from the one last reported."""
    details: dict[str, Json] = {}
    """If it holds, its entry in `matched`, less the id: `value`, `previous`, `added` and so on."""
    truncated: bool = False
    excerpt: str = ""
    keyed_by: str | None = None
    reported: Baseline | None = None
    """The baseline from now on if a trigger reports this reading."""
    tracked: Baseline | None = None
    """The baseline from now on otherwise: the first one, a new peak, items that were filtered out."""


class Readings(Struct, frozen=True, omit_defaults=True, tag="readings"):
    """One reading for each condition, in order."""

    conditions: list[Reading]
    warnings: list[CheckWarning] = []


LoadBaseline: TypeAlias = Callable[[int], bytes]
"""The stored baseline body of the condition at this index; empty if there is none."""


class Mark(Struct, frozen=True, array_like=True, omit_defaults=True):
    """What a watch remembers of one condition."""

    memo: str | None = None
    """A change condition's baseline mark, or the digest of the value that an absolute one last reported."""
    unknowns: int = -1
    """How many checks in a row found no value. It is -1 until there has been one."""
    holds: bool | None = None
    value: Json = None
    generation: int = 0
    """The number of the check that last wrote its baseline body, or 0 if none has."""


class ConditionMemory(Struct, frozen=True, array_like=True, omit_defaults=True):
    marks: tuple[Mark, ...] = ()
    """In the order of the conditions, in the revision that the state names. Empty until the first reading."""
    reportable: bool = False
    """Whether the marks hold all that the last check report said, so that it can be repeated."""
    streak: int = 0
    """How many checks in a row would have fired but for `confirmChecks`."""

    def marks_for(self, spec: ConditionSet) -> tuple[Mark, ...]:
        return self.marks or (Mark(),) * len(spec.conditions)

    def with_values(self, values: Sequence[Json]) -> Self:
        marks = [replace(mark, value=value) for mark, value in zip(self.marks, values, strict=True)]
        return replace(self, marks=tuple(marks))
