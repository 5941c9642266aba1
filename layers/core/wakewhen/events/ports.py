"""What waking and delivery need from a platform."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Protocol

from wakewhen.model.replies import PushedEvent


class Listener(Protocol):
    async def wait(self, seconds: float) -> None:
        """Return once the bell has rung since this last returned (or since listening began), or after `seconds`."""


class WaiterNotifier(Protocol):
    """Only shortens a wait: a ring may be lost or spurious."""

    def listen(self, refs: Sequence[str], seconds: float, most: int) -> AbstractContextManager[Listener]:
        """Register a waiter for up to `seconds`. Refuses with `limit_reached` if a watch has `most` already."""

    def notify(self, ref: str) -> None: ...


class Bus(Protocol):
    def publish(self, events: Sequence[PushedEvent]) -> None:
        """Raises unless every event was accepted."""


class WebhookQueue(Protocol):
    def add(self, ref: str, seqs: Sequence[int]) -> None:
        """Durably arrange for the deliver use case to be called for each event, again as often as it asks."""
