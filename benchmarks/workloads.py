"""The kinds of check that are compared."""

from typing import NamedTuple

from benchmarks.pages import SELECTOR
from benchmarks.site import Behaviour


class Workload(NamedTuple):
    name: str
    behaviour: Behaviour
    selector: str | None = None
    goal: float | None = None
    """How many times cheaper than the best peer."""

    @property
    def fires(self) -> bool:
        return self.behaviour == "text"


PARSED = Workload("The body differs, its text doesn't", "comment", goal=8)
WORKLOADS = (
    Workload("The site answers 304", "etag", goal=2),
    Workload("The same body again", "same", goal=4),
    PARSED,
    Workload("The same, with a CSS selector", "comment", SELECTOR, goal=2.5),
    Workload("The text changes, and it fires", "text"),
)
