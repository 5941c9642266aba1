"""One attempt to deliver an event to its watch's webhook, or to one of its chat destinations."""

from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from msgspec.structs import replace

from wakewhen.accounts.destinations import open_destination
from wakewhen.accounts.vault import Vault
from wakewhen.events.destinations.chat import HttpMessage, chat_message, inert
from wakewhen.events.destinations.endpoints import GONE, DeliveryFailure, Endpoints, next_attempt
from wakewhen.events.destinations.webhook import signed
from wakewhen.events.dispatch import pushed
from wakewhen.events.subscriptions.records import ID_PREFIX
from wakewhen.events.subscriptions.sending import SubscriptionSender
from wakewhen.model.errors import CheckFailed
from wakewhen.model.replies import PushedEvent
from wakewhen.model.times import Clock, from_iso
from wakewhen.model.values import encode, shorten
from wakewhen.net.ports import Web
from wakewhen.storage import layout
from wakewhen.storage.store import Store
from wakewhen.watches.definition import Definition
from wakewhen.watches.repository import Watches, WatchNotFound
from wakewhen.watches.update import Update, Watch

NOTE_BYTES = 100


@dataclass(frozen=True)
class Deliverer:
    store: Store
    clock: Clock
    watches: Watches
    web: Web
    vault: Vault

    def deliver(self, ref: str, seq: int, attempt: int, to: str = "") -> float | None:
        """Return the seconds until the next attempt, or None if there is to be none.

        Attempts count from 1. `to` is the name of a chat destination, or empty for the webhook.
        For a subscription's message, `ref` is the subscription's id and `seq` is the message's number.
        """
        if ref.startswith(ID_PREFIX):
            return SubscriptionSender(self.store, self.clock, self.web, self.vault).deliver(ref, seq, attempt)
        item = self.store.get(layout.event(ref, seq))
        with suppress(WatchNotFound):
            definition = self.watches.latest_definition(ref)
            if item is None or not self._is_wanted(definition, to):
                return None
            event = pushed(definition, item)
            failure = self._send(definition, event, to)
            self.watches.change(ref, partial(_noted, seq, to, failure))
            if failure:
                return next_attempt(failure, attempt, self.clock() - from_iso(event["time"]))
        return None

    def _is_wanted(self, definition: Definition, to: str) -> bool:
        if to:
            return to in definition.destinations.notify
        (state,) = self.watches.states([definition.ref])
        return definition.destinations.webhook is not None and not (state and state.health.webhook_gone)

    def _send(self, definition: Definition, event: PushedEvent, to: str) -> DeliveryFailure | None:
        try:
            addressed = self._chat(definition, event, to) if to else self._webhook(definition, event)
        except CheckFailed as failed:
            return DeliveryFailure(failed.failure.message)
        if addressed is None:
            return DeliveryFailure("The destination has been removed.", GONE)
        url, message = addressed
        return Endpoints(self.store, self.clock, self.web).send(definition.owner.org, url, event["id"], message)

    def _webhook(self, definition: Definition, event: PushedEvent) -> tuple[str, HttpMessage] | None:
        webhook = definition.destinations.webhook
        if webhook is None:
            return None
        secret = self.vault.open(webhook.sealed_secret, definition.webhook_context).decode()
        body = encode({**event, "text": inert(event["summary"])})
        return webhook.url, signed(secret, event["id"], body, self.clock())

    def _chat(self, definition: Definition, event: PushedEvent, name: str) -> tuple[str, HttpMessage] | None:
        found = open_destination(self.store, self.vault, definition.owner, name)
        return found and (found.url, chat_message(found.service, event["summary"], definition.source.shown_url))


def _noted(seq: int, to: str, failure: DeliveryFailure | None, watch: Watch, _: float) -> Update | None:
    """Show the last failure on the watch, until that same event gets through to that same destination."""
    about, health = f"Event {seq} to {to}: " if to else f"Event {seq}: ", watch.state.health
    if failure is None:
        if not (health.webhook_error or "").startswith(about):
            return None
        health = replace(health, webhook_error=None)
    elif failure.status == GONE and not to:
        message = "The receiver answered HTTP 410, so nothing more is sent. Edit the webhook to go on."
        health = replace(health, webhook_error=message, webhook_gone=True)
    elif not health.webhook_gone:
        health = replace(health, webhook_error=shorten(about + failure.problem, NOTE_BYTES))
    return Update(replace(watch.state, health=health))
