"""Starting a watch, and previewing one. The first check comes first, and is stored with the watch in one write."""

import base64
import random
import secrets
from dataclasses import dataclass
from urllib.parse import urlsplit

from msgspec.structs import replace

from wakewhen.model.access import Caller
from wakewhen.model.errors import Refusal, invalid
from wakewhen.model.items import Add, Change, Conflict, Require
from wakewhen.model.replies import CheckReport, Started
from wakewhen.model.secrecy import hash_secret, new_ref, new_watch_secret
from wakewhen.model.settings import Settings
from wakewhen.model.state import State
from wakewhen.model.times import iso
from wakewhen.model.watch import Definition, Kind, PageSpec, Webhook
from wakewhen.model.watch_requests import MonitorRequest, PageWatchRequest
from wakewhen.ports import Examiner, Vault
from wakewhen.rules import timetable
from wakewhen.rules.decision import decide
from wakewhen.rules.masking import mask_url
from wakewhen.rules.policy import START
from wakewhen.service import layout
from wakewhen.service.audit import Audit
from wakewhen.service.commands import wait_commands
from wakewhen.service.deliver import webhook_context
from wakewhen.service.idempotency import Idempotency, Keep
from wakewhen.service.keyring import Keyring
from wakewhen.service.quotas import limit_rate, quotas_of
from wakewhen.service.reports import check_report
from wakewhen.service.watches import Unknown, Watches

Start = PageWatchRequest | MonitorRequest


def started(definition: Definition, state: State, secret: str, base_url: str) -> Started:
    url = f"{base_url}/m/{secret}"
    reply: Started = {
        "jobId": definition.ref,
        "ref": definition.ref,
        "monitor": secret,
        "url": url,
        "wait": wait_commands(url),
        "status": state.status,
        "expiresAt": iso(state.expires_at),
    }
    if isinstance(definition.spec, PageSpec):
        reply["pageUrl"] = mask_url(definition.spec.url)
    return reply


@dataclass(frozen=True)
class Starting:
    watches: Watches
    examiner: Examiner
    keyring: Keyring
    vault: Vault
    idempotency: Idempotency
    audit: Audit
    settings: Settings

    def start(self, caller: Caller, request: Start, base_url: str) -> Started:
        self.audit.require_tool(caller, START[_kind(request)])
        if request.idempotency_key is None:
            return self._start(caller, request, base_url, None)
        body = request.model_dump(exclude={"idempotency_key"})
        return self.idempotency.once(
            caller.owner, request.idempotency_key, body, lambda keep: self._start(caller, request, base_url, keep)
        )

    def preview(self, caller: Caller, request: Start) -> CheckReport:
        self.audit.require_tool(caller, "watch_preview", _kind(request))
        definition = self._define(caller, request)
        if request.webhook:
            definition = replace(definition, webhook=Webhook(request.webhook.url, b""))
        self._limit_rate(caller, "previews", self.settings.max_previews_per_minute)
        outcome = self.examiner.trial(definition, preview=True)
        now = self.watches.clock()
        return check_report(definition, outcome, decide(definition, State("", 0), outcome, now, now), preview=True)

    def _start(self, caller: Caller, request: Start, base_url: str, keep: Keep | None) -> Started:
        definition = self._define(caller, request)
        quota = self._room(caller, definition.kind)
        # Starting and stopping in a loop must not be a way round the limit on previews.
        self._limit_rate(caller, "starts", 2 * quota + self.settings.max_previews_per_minute)
        webhook_secret = f"whsec_{base64.b64encode(secrets.token_bytes(32)).decode()}"
        if request.webhook:
            sealed = self.vault.seal(webhook_secret.encode(), webhook_context(definition))
            definition = replace(definition, webhook=Webhook(request.webhook.url, sealed))

        outcome = self.examiner.trial(definition, preview=False)
        now = round(self.watches.clock(), 3)
        definition = replace(definition, timetable=timetable.plan(now, request.interval_seconds, random.random()))
        secret = new_watch_secret(definition.ref)
        step = decide(definition, State(hash_secret(secret), now + request.ttl_seconds), outcome, now, now)
        reply = started(definition, step.state, secret, base_url)
        reply["firstCheck"] = check_report(definition, outcome, step)
        if request.webhook:
            reply["webhookSecret"] = webhook_secret

        along: list[Change] = [
            # Or a watch could outlive a key that was deleted during its first check.
            Require(layout.key(caller.owner.org, caller.owner.key_id)),
            self.audit.record(caller.owner, "watch.start", definition.ref),
            *([keep(reply)] if keep else []),
        ]
        try:
            self.watches.create(definition, step, quota, *along)
        except Conflict as conflict:
            if isinstance(conflict.change, Add):
                raise _quota_spent(definition.kind, quota) from None
            if isinstance(conflict.change, Require):
                raise Refusal("unauthenticated", "This key has just been deleted. Ask an admin for another.") from None
            raise Refusal(
                "unavailable", "Another request got in the way, and nothing was started. Try again."
            ) from None
        return reply

    def _define(self, caller: Caller, request: Start) -> Definition:
        floor = self.settings.min_interval_seconds
        if request.interval_seconds < floor:
            raise invalid("intervalSeconds" if _kind(request) == "page" else "interval", f"must be {floor} or more.")
        spec, name = request.spec(), request.name or ""
        if isinstance(spec, PageSpec):
            host = urlsplit(spec.url).hostname or ""
            name = name or (f"site {host}" if host.startswith("poll.") else host)[:80]
            if spec.credential:
                self.keyring.vet(caller.owner, spec.credential, spec.url, "credentialsNodeUrn")
        now = round(self.watches.clock(), 3)
        times = timetable.plan(now, request.interval_seconds, 0)
        return Definition(self._free_ref(), caller.owner, name, now, times, spec, request.note, request.parent_run_id)

    def _free_ref(self) -> str:
        while True:
            ref = new_ref()
            try:
                self.watches.definition(ref)
            except Unknown:
                return ref

    def _room(self, caller: Caller, kind: Kind) -> int:
        """The quota, if it has room. The write that starts the watch decides; this only saves a first check."""
        quotas = quotas_of(caller.organisation, self.settings)
        quota = quotas["maxWatches"] if kind == "page" else quotas["maxMonitors"]
        counter = layout.live_counter(caller.owner, kind)
        if self.watches.store.count(counter) >= quota:
            self.watches.expire_due(most=5)
            if self.watches.store.count(counter) >= quota:
                raise _quota_spent(kind, quota)
        return quota

    def _limit_rate(self, caller: Caller, what: str, per_minute: int) -> None:
        if self.settings.min_interval_seconds:
            limit_rate(self.watches.store, caller.owner, what, per_minute, self.watches.clock())


def _kind(request: Start) -> Kind:
    return "page" if isinstance(request, PageWatchRequest) else "script"


def _quota_spent(kind: Kind, quota: int) -> Refusal:
    whose, setting = (
        (f"Your organisation has its {quota} live page watches", "WAKEWHEN_MAX_WATCHES")
        if kind == "page"
        else (f"You have your {quota} live monitors", "WAKEWHEN_MAX_MONITORS")
    )
    return Refusal("limit_reached", f"{whose}. Stop one, or ask the operator to raise the quota ({setting}).")
