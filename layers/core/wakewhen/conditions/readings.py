"""What conditions read from content, and what a watch remembers of it."""

from collections.abc import Callable, Sequence
from typing import Self, TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from wakewhen.conditions.advice import Advice
from wakewhen.conditions.spec import ConditionSet
from wakewhen.model.replies.checks import LeftOut
from wakewhen.model.values import Json
from wakewhen.model.warnings import CheckWarning

FORMAT_1_MARK = "~"
"""Starts a baseline mark that was stored in format 1, when pages were read by slightly different rules."""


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
    """The digest of an absolute condition's whole value, which tells a new value from the one last reported."""
    details: dict[str, Json] = {}
    """If it holds, its entry in `matched`, less the id: `value`, `previous`, `added` and so on."""
    truncated: bool = False
    excerpt: str = ""
    keyed_by: str | None = None
    reported: Baseline | None = None
    """The baseline from now on if a trigger reports this reading."""
    tracked: Baseline | None = None
    """The baseline from now on if no trigger reports it, such as the first one or a new peak."""
    source: str | None = None
    """Where a product's field was read: json-ld, microdata, open-graph or visible."""
    currency: str | None = None
    left_out: list[LeftOut] = []
    passed_over: bool = False
    """The text changed, but only in ways that are noise."""
    skipped: bool = False
    """The page's text is as it was, so it was not examined: `value` and `left_out` are not given."""
    unsettled: bool = False
    """The next check must read the page even if it is the same."""
    sample: bytes | None = None
    """If a second fetch should confirm this reading, the text to compare that fetch with."""


class ScriptSigns(Struct, frozen=True):
    """The signs that a page's source lacks what its scripts would add."""

    shell: bool
    """Whether it has next to no content."""
    missing: int
    """How many of the things that are looked for are absent, empty or a placeholder."""
    text_chars: int
    text_digest: str


class Readings(Struct, frozen=True, omit_defaults=True, tag="readings"):
    """One reading for each condition, in order."""

    conditions: list[Reading]
    warnings: list[CheckWarning] = []
    advice: Advice | None = None
    stand_in: str | None = None
    """If the site answered with something in place of the page, a sentence that says what."""
    forwards_to: str | None = None
    """Where the page's meta refresh leads. That page is the one to read."""
    final_url: str | None = None
    """Where the content came from, if the site redirected."""
    report: dict[str, Json] = {}
    """The values that the watch's `report` names."""
    signs: ScriptSigns | None = None
    """Given only for a web page whose `scripts` is not "unasked"."""


LoadBaseline: TypeAlias = Callable[[int], bytes]
"""Loads the stored baseline body of the condition at this index; empty if there is none."""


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
    currency: str | None = None
    """The currency of the first price that was compared with the condition's value, which is taken to be in it too."""


class ConditionMemory(Struct, frozen=True, array_like=True, omit_defaults=True):
    marks: tuple[Mark, ...] = ()
    """In the order of the conditions, in the revision that the state names. Empty until the first reading."""
    reportable: bool = False
    """Whether the marks hold all that the last check report said, so that it can be repeated."""
    streak: int = 0
    """How many checks in a row would have fired but for `confirmChecks`."""
    passed_over: int = 0
    """How many checks found a change that was only noise."""
    stand_ins: int = 0
    """How many checks in a row got a stand-in for the page, up to UNKNOWNS_BEFORE_NOTICE."""

    def marks_for(self, spec: ConditionSet) -> tuple[Mark, ...]:
        return self.marks or (Mark(),) * len(spec.conditions)

    def with_values(self, values: Sequence[Json]) -> Self:
        marks = [replace(mark, value=value) for mark, value in zip(self.marks, values, strict=True)]
        return replace(self, marks=tuple(marks))
