"""What one check saw: a page's readings, a script's run, or a failure."""

from typing import Literal, TypeAlias

from msgspec import Struct

from wakewhen.model.errors import Failure
from wakewhen.model.pages import Validators
from wakewhen.model.values import Json

WarningCode: TypeAlias = Literal[
    "no_match",
    "needs_javascript",
    "not_a_number",
    "ambiguous_number",
    "several_numbers",
    "weak_key",
    "volatile_text",
    "quota",
]


class CheckWarning(Struct, frozen=True, omit_defaults=True):
    code: WarningCode
    message: str
    id: str | None = None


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
    """One reading for each condition, in order. The last two fields let the next check take a shortcut."""

    conditions: list[Reading]
    warnings: list[CheckWarning] = []
    validators: Validators | None = None
    page_digest: str | None = None


class Unchanged(Struct, frozen=True, tag="unchanged"):
    """The page is the one that was last read."""

    validators: Validators | None = None


class Run(Struct, frozen=True, omit_defaults=True, tag="run"):
    """One run of a script. With a failure, it has emitted nothing and leaves the state as it was."""

    emitted: list[Json] = []
    state: bytes | None = None
    """The script's state as JSON, if the run changed it."""
    stop: str | None = None
    logs: list[str] = []
    failure: Failure | None = None
    tools_used: list[str] = []
    rate_limit: Failure | None = None
    """A rate limit that a tool gave, even if the script caught it."""
    warnings: list[CheckWarning] = []


class Failed(Struct, frozen=True, tag="failed"):
    failure: Failure


Outcome: TypeAlias = Readings | Unchanged | Run | Failed
