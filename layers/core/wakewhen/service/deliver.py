"""One attempt to deliver an event to its watch's webhook."""

from contextlib import suppress
from dataclasses import dataclass

from msgspec.structs import replace

from wakewhen.model import limits
from wakewhen.model.errors import CheckFailed
from wakewhen.model.steps import Step, Watch
from wakewhen.model.times import from_iso
from wakewhen.model.values import encode, shorten
from wakewhen.model.watch import Definition
from wakewhen.ports import Vault, Web
from wakewhen.service import layout
from wakewhen.service.dispatch import pushed
from wakewhen.service.watches import Unknown, Watches

NOTE_BYTES = 100
FEWEST_ATTEMPTS = 12
"""Even for an event whose day passed while the service was down or asleep."""


def webhook_context(definition: Definition) -> dict[str, str]:
    return {"org": definition.owner.org, "webhook": definition.ref}


@dataclass(frozen=True)
class Delivering:
    watches: Watches
    web: Web
    vault: Vault

    def deliver(self, ref: str, seq: int, attempt: int) -> float | None:
        """The seconds until the next attempt, or None if there is to be none. Attempts count from 1."""
        item = self.watches.store.get(layout.event(ref, seq))
        with suppress(Unknown):
            definition = self.watches.definition(ref)
            if item is None or definition.webhook is None:
                return None
            event = pushed(definition, item)
            try:
                secret = self.vault.open(definition.webhook.sealed_secret, webhook_context(definition)).decode()
                self.web.post(definition.webhook.url, secret, event["id"], encode(event), self.watches.clock())
            except CheckFailed as failed:
                self._note(ref, seq, failed.failure.message)
                age = self.watches.clock() - from_iso(event["time"])
                if age < limits.WEBHOOK_RETRIED_FOR or attempt < FEWEST_ATTEMPTS:
                    return min(max(2.0 ** min(attempt, 12), failed.failure.retry_after or 0), limits.HOUR)
            else:
                self._note(ref, seq, None)
        return None

    def _note(self, ref: str, seq: int, failure: str | None) -> None:
        """The last failure shows on the watch until that same event gets through."""
        about = f"Event {seq}: "

        def note(watch: Watch, _: float) -> Step | None:
            if failure is None and not (watch.state.webhook_error or "").startswith(about):
                return None
            return Step(replace(watch.state, webhook_error=failure and shorten(about + failure, NOTE_BYTES)))

        self.watches.change(ref, note)
