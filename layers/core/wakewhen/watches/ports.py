"""What starting and checking need from a platform."""

from typing import Protocol

from wakewhen.content.page import Page
from wakewhen.model.errors import FailureCode
from wakewhen.model.replies import CheckReport, Posted
from wakewhen.sources.outcomes import Outcome
from wakewhen.watches.definition import Definition


class Metrics(Protocol):
    """Logs and metrics."""

    def checked(
        self, ref: str, seconds: float, lateness: float, triggers: int, failure: FailureCode | None
    ) -> None: ...

    def pushed(self, lag: float) -> None: ...


class CheckRunner(Protocol):
    """The checks that a request asks for. On AWS they run in the `check` function, away from keys and policies."""

    def first_check(self, definition: Definition, preview: bool) -> Outcome:
        """Validate a watch that is not stored, and check it once. Raises a Refusal if it could not be started."""

    def validate(self, definition: Definition) -> None:
        """Raise a Refusal if this definition could never work."""

    def receive(self, ref: str, page: Page, delivery_id: str | None) -> Posted:
        """Judge a post to a channel. Raises a Refusal if it is not taken."""

    def check_now(self, ref: str) -> CheckReport: ...
