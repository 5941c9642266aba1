"""Starts and previews watches. A start runs the first check, and then stores it with the watch in one write."""

import random
from contextlib import suppress
from dataclasses import dataclass
from typing import cast

from msgspec.structs import replace

from wakewhen.accounts.audit import Audit
from wakewhen.accounts.policy import START
from wakewhen.accounts.quotas import limit_rate, quotas_of
from wakewhen.accounts.records import Caller
from wakewhen.model.enums import Kind
from wakewhen.model.errors import Refusal
from wakewhen.model.replies import CheckReport, Started
from wakewhen.model.secrets import hash_secret, new_ref, new_watch_secret
from wakewhen.model.settings import Settings
from wakewhen.model.times import Clock, iso
from wakewhen.sources.outcomes import failure_of
from wakewhen.storage import layout
from wakewhen.storage.items import Add, Change, Conflict, Require, StoreUnavailable
from wakewhen.storage.store import Store
from wakewhen.watches import migration
from wakewhen.watches.checking.decide import decide
from wakewhen.watches.checking.reports import check_report
from wakewhen.watches.checking.slow_down import share_slow_down
from wakewhen.watches.definition import Definition
from wakewhen.watches.ports import CheckRunner
from wakewhen.watches.repository import Watches
from wakewhen.watches.starting.define import Definer
from wakewhen.watches.starting.idempotency import Idempotency, Keep
from wakewhen.watches.starting.requests import Start
from wakewhen.watches.starting.wait_commands import wait_commands
from wakewhen.watches.state import State, new_state


def started(definition: Definition, state: State, interval: int, secret: str, base_url: str) -> Started:
    url = f"{base_url}/m/{secret}"
    reply: Started = {
        "jobId": definition.ref,
        "ref": definition.ref,
        "monitor": secret,
        "url": url,
        "wait": wait_commands(url),
        "status": state.status,
        "intervalSeconds": interval,
        "expiresAt": iso(state.life.expires_at),
    }
    if page_url := definition.source.shown_url:
        reply["pageUrl"] = page_url
    return reply


@dataclass(frozen=True)
class Starter:
    store: Store
    clock: Clock
    watches: Watches
    check_runner: CheckRunner
    definer: Definer
    idempotency: Idempotency
    audit: Audit
    settings: Settings

    def start(self, caller: Caller, request: Start, base_url: str) -> Started:
        source = request.source()
        self.audit.require_tool(caller, "channel_start" if source.type_name == "channel" else START[source.kind])
        if request.idempotency_key is None:
            return self._start(caller, request, base_url, None)
        # Defaults are left out, so that the hash stays the same when a later version adds a field.
        body = request.model_dump(exclude={"idempotency_key"}, exclude_defaults=True)
        bodies = (body, request.model_dump(include=migration.START_FIELDS))
        return self.idempotency.once(
            caller.owner, request.idempotency_key, bodies, lambda keep: self._start(caller, request, base_url, keep)
        )

    def preview(self, caller: Caller, request: Start) -> CheckReport:
        self.audit.require_tool(caller, "watch_preview", request.source().kind)
        definition = self._define(caller, request)
        self._limit_rate(caller, "previews", self.settings.max_previews_per_minute)
        outcome = self.check_runner.first_check(definition, preview=True)
        now = self.clock()
        return check_report(definition, outcome, decide(definition, new_state(), outcome, now, now), preview=True)

    def _start(self, caller: Caller, request: Start, base_url: str, keep: Keep | None) -> Started:
        definition = self._define(caller, request)
        quota = self._quota(caller, definition.kind)
        # Starting and stopping in a loop must not be a way round the limit on previews.
        self._limit_rate(caller, "starts", 2 * quota + self.settings.max_previews_per_minute)
        definition, webhook_secret = self.definer.with_webhook_secret(definition)
        definition, channel_secrets = self.definer.with_channel_secrets(definition, request, base_url)

        outcome = self.check_runner.first_check(definition, preview=False)
        now = round(self.clock(), 3)
        definition = replace(definition, schedule=request.timetable(now, random.random()))
        secret = new_watch_secret(definition.ref)
        update = decide(definition, new_state(hash_secret(secret), now + request.ttl_seconds, now), outcome, now, now)
        stride = outcome.pace.stride if outcome.pace else 1
        reply = started(definition, update.state, definition.schedule.interval * stride, secret, base_url)
        reply["firstCheck"] = check_report(definition, outcome, update)
        reply |= cast(Started, channel_secrets)
        if webhook_secret:
            reply["webhookSecret"] = webhook_secret

        along: list[Change] = [
            # Without this, a watch could outlive a key that was deleted during its first check.
            Require(layout.key(caller.owner.org, caller.owner.key_id)),
            self.audit.record(caller.owner, "watch.start", definition.ref),
            *([keep(reply)] if keep else []),
        ]
        try:
            self.watches.create(definition, update, quota, *along)
        except Conflict as conflict:
            if isinstance(conflict.change, Add):
                raise _quota_spent(definition.kind, quota) from None
            if isinstance(conflict.change, Require):
                raise Refusal("unauthenticated", "This key has just been deleted. Ask an admin for another.") from None
            raise Refusal(
                "unavailable", "The start clashed with another request, and nothing was started. Try again."
            ) from None
        # The watch is stored, so the caller must get its secret even if this step fails.
        with suppress(StoreUnavailable, Refusal):
            share_slow_down(self.watches, definition, failure_of(outcome))
        return reply

    def _define(self, caller: Caller, request: Start) -> Definition:
        while self.watches.exists(ref := new_ref()):
            pass
        now = round(self.clock(), 3)
        self.definer.check_timing(request, request.ttl_seconds, now)
        return self.definer.define(ref, caller.owner, request, now)

    def _quota(self, caller: Caller, kind: Kind) -> int:
        """Return the quota, or refuse if it is used up. This only saves a first check: the write enforces it."""
        quotas = quotas_of(caller.organisation, self.settings)
        quota = quotas["maxWatches"] if kind == "page" else quotas["maxMonitors"]
        counter = layout.live_counter(caller.owner.org, caller.owner.user, kind)
        if self.store.count(counter) >= quota:
            self.watches.expire_due(most=5)
            if self.store.count(counter) >= quota:
                raise _quota_spent(kind, quota)
        return quota

    def _limit_rate(self, caller: Caller, what: str, per_minute: int) -> None:
        if self.settings.min_interval_seconds:
            limit_rate(self.store, caller.owner, what, per_minute, self.clock())


def _quota_spent(kind: Kind, quota: int) -> Refusal:
    whose, setting = (
        (f"Your organisation has reached its limit of {quota} live page watches", "WAKEWHEN_MAX_WATCHES")
        if kind == "page"
        else (f"You have reached your limit of {quota} live monitors", "WAKEWHEN_MAX_MONITORS")
    )
    return Refusal("limit_reached", f"{whose}. Stop one, or ask the operator to raise the quota ({setting}).")
