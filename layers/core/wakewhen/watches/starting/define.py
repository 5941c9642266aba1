"""Builds a definition from a start request, for a start, a preview or an edit."""

import base64
import math
import secrets
from dataclasses import dataclass

from msgspec.structs import replace

from wakewhen.accounts.destinations import ChatDestinations
from wakewhen.accounts.keyring import Keyring
from wakewhen.accounts.records import Owner
from wakewhen.accounts.vault import Vault
from wakewhen.model.errors import invalid
from wakewhen.model.limits import DAY
from wakewhen.model.secrets import hash_secret, new_post_secret
from wakewhen.model.settings import Settings
from wakewhen.net.ports import Web
from wakewhen.sources.spec import ChannelSource, Signature, SourceSpec, WebSource
from wakewhen.watches.definition import Definition, Destinations, Webhook
from wakewhen.watches.starting.requests import ChannelRequest, PreviewRequest, Start, alias_of


@dataclass(frozen=True)
class Definer:
    keyring: Keyring
    destinations: ChatDestinations
    vault: Vault
    web: Web
    settings: Settings

    def define(self, ref: str, owner: Owner, request: Start, now: float) -> Definition:
        """Build the definition. The caller still has to check its timing, and give its webhook a secret."""
        source, conditions = request.source(), request.condition_set()
        for index, condition in enumerate(conditions.conditions):
            if condition.type == "status" and not source.watched_url:
                message = f"a {source.type_name} has no HTTP status. To test a field of its JSON, use json_path."
                raise invalid(f"conditions[{index}].type", message)
        for name in request.notify:
            self.destinations.require(owner, name)
        webhook = Webhook(request.webhook.url, b"") if request.webhook else None
        return Definition(
            ref=ref,
            owner=owner,
            name=request.watch_name(),
            created_at=now,
            source=self._with_credential_urn(owner, source),
            schedule=request.timetable(now, 0),
            conditions=conditions,
            destinations=Destinations(webhook, tuple(dict.fromkeys(request.notify))),
            note=request.note,
            parent_run_id=request.parent_run_id,
            ttl_seconds=request.ttl_seconds,
            default_name=request.name is None,
        )

    def shortest_interval(self, source: SourceSpec) -> int:
        """Return the minimum interval. A host that the local operator has allowed may be checked every second."""
        floor = self.settings.min_interval_seconds
        return min(floor, 1) if source.watched_url and self.web.is_on_allow_list(source.watched_url) else floor

    def with_webhook_secret(self, definition: Definition) -> tuple[Definition, str | None]:
        """Give a new webhook its signing secret. Return that too, since it is shown once."""
        webhook = definition.destinations.webhook
        if webhook is None or webhook.sealed_secret:
            return definition, None
        secret = _new_signing_secret()
        webhook = replace(webhook, sealed_secret=self.vault.seal(secret.encode(), definition.webhook_context))
        return replace(definition, destinations=replace(definition.destinations, webhook=webhook)), secret

    def with_channel_secrets(
        self, definition: Definition, request: Start, base_url: str
    ) -> tuple[Definition, dict[str, str]]:
        """Give a new channel its secrets. Return the fields of the start reply that show them."""
        if not isinstance(request, ChannelRequest):
            return definition, {}
        post_secret, signature = new_post_secret(definition.ref), None
        shown = {"postUrl": f"{base_url}/c/{post_secret}"}
        if request.signature:
            secret = request.signature.secret or shown.setdefault("signingSecret", _new_signing_secret())
            signature = Signature(
                request.signature.type, self.vault.seal(secret.encode(), definition.signature_context)
            )
        return replace(definition, source=ChannelSource(hash_secret(post_secret), signature)), shown

    def _with_credential_urn(self, owner: Owner, source: SourceSpec) -> SourceSpec:
        """Replace a credential's name with its URN."""
        if not isinstance(source, WebSource) or not source.credential:
            return source
        return replace(
            source, credential=self.keyring.resolve(owner, source.credential, source.url, "credentialsNodeUrn")
        )

    def check_timing(self, request: Start, ttl: int, now: float) -> None:
        """Refuse a schedule that is too fast, or too slow for a watch that has `ttl` seconds left."""
        source, schedule, ttl_field = request.source(), request.timetable(now, 0), alias_of(request, "ttl_seconds")
        if ttl > (longest := source.longest_ttl):
            raise invalid(ttl_field, f"for a {source.type_name} it must be at most {longest} ({longest // DAY} days).")
        if not schedule.interval:
            return
        field = "schedule" if schedule.cron else alias_of(request, "interval_seconds")
        if schedule.interval < (floor := self.shortest_interval(source)):
            raise invalid(
                field, f"its checks must be {floor} s or more apart." if schedule.cron else f"must be {floor} or more."
            )
        wait = math.ceil(schedule.time_of(0) - now) if schedule.cron else schedule.interval
        if wait > ttl and not isinstance(request, PreviewRequest):
            what = f"next falls due in {wait} s" if schedule.cron else f"is {wait} s"
            message = f"{what}, but the watch would expire after {ttl} s, before its next check."
            remedy = "Choose an earlier time" if schedule.cron else "Shorten it"
            raise invalid(field, f"{message} {remedy}, or raise {ttl_field}.")


def _new_signing_secret() -> str:
    return f"whsec_{base64.b64encode(secrets.token_bytes(32)).decode()}"
