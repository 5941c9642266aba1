"""One attempt to deliver an event to its watch's webhook."""

from contextlib import suppress
from dataclasses import dataclass

from msgspec.structs import replace

from wakewhen.accounts.vault import Vault
from wakewhen.events.dispatch import pushed
from wakewhen.model import limits
from wakewhen.model.errors import CheckFailed
from wakewhen.model.times import Clock, from_iso
from wakewhen.model.values import encode, shorten
from wakewhen.net.ports import Web
from wakewhen.storage import layout
from wakewhen.storage.store import Store
from wakewhen.watches.repository import Watches, WatchNotFound
from wakewhen.watches.update import Update, Watch

NOTE_BYTES = 100
FEWEST_ATTEMPTS = 12
"""Even for an event whose day passed while the service was down or asleep."""


@dataclass(frozen=True)
class Deliverer:
    store: Store
    clock: Clock
    watches: Watches
    web: Web
    vault: Vault

    def deliver(self, ref: str, seq: int, attempt: int) -> float | None:
        """The seconds until the next attempt, or None if there is to be none. Attempts count from 1."""
        item = self.store.get(layout.event(ref, seq))
        with suppress(WatchNotFound):
            definition = self.watches.latest_definition(ref)
            webhook = definition.destinations.webhook
            if item is None or webhook is None:
                return None
            event = pushed(definition, item)
            try:
                secret = self.vault.open(webhook.sealed_secret, definition.webhook_context).decode()
                self.web.post(webhook.url, secret, event["id"], encode(event), self.clock())
            except CheckFailed as failed:
                self._note(ref, seq, failed.failure.message)
                age = self.clock() - from_iso(event["time"])
                if age < limits.WEBHOOK_RETRIED_FOR or attempt < FEWEST_ATTEMPTS:
                    return min(max(2.0 ** min(attempt, 12), failed.failure.retry_after or 0), limits.HOUR)
            else:
                self._note(ref, seq, None)
        return None

    def _note(self, ref: str, seq: int, failure: str | None) -> None:
        """The last failure shows on the watch until that same event gets through."""
        about = f"Event {seq}: "

        def note(watch: Watch, _: float) -> Update | None:
            if failure is None and not (watch.state.health.webhook_error or "").startswith(about):
                return None
            health = replace(watch.state.health, webhook_error=failure and shorten(about + failure, NOTE_BYTES))
            return Update(replace(watch.state, health=health))

        self.watches.change(ref, note)
