"""What waking and delivery need from a platform."""

from collections.abc import Hashable, Sequence
from contextlib import AbstractContextManager
from typing import Any, Protocol, TypeAlias

from wakewhen.model.replies import PushedEvent

SharedReads: TypeAlias = dict[Hashable, Any]


class Listener(Protocol):
    async def wait(self, seconds: float) -> SharedReads | None:
        """Return after `seconds`, or once a notification has come since this last returned or listening began.

        Listeners that one notification woke may be given the same dict, in which to share what they then read.
        """


class WaiterNotifier(Protocol):
    """Tells waiters to read again. It only shortens a wait, so a notification may be lost or spurious."""

    def listen(self, refs: Sequence[str], seconds: float, most: int) -> AbstractContextManager[Listener]:
        """Register a waiter for up to `seconds`. Refuses with `limit_reached` if a watch has `most` already."""

    def notify(self, ref: str) -> None: ...


class Bus(Protocol):
    def publish(self, events: Sequence[PushedEvent]) -> None:
        """Raises unless every event was accepted."""


class WebhookQueue(Protocol):
    def add(self, ref: str, seqs: Sequence[int], to: str = "") -> None:
        """Durably arrange for Deliverer.deliver to be called for each event, and again as often as it asks."""
