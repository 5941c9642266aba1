"""Builds a definition from a start request, for a start, a preview or an edit."""

import base64
import secrets
from dataclasses import dataclass

from msgspec.structs import replace

from wakewhen.accounts.destinations import ChatDestinations
from wakewhen.accounts.keyring import Keyring
from wakewhen.accounts.records import Owner
from wakewhen.accounts.vault import Vault
from wakewhen.model.errors import invalid
from wakewhen.model.settings import Settings
from wakewhen.net.ports import Web
from wakewhen.schedules.timetable import plan
from wakewhen.sources.spec import SourceSpec
from wakewhen.watches.definition import Definition, Destinations, Webhook
from wakewhen.watches.requests import Start


@dataclass(frozen=True)
class Definer:
    keyring: Keyring
    destinations: ChatDestinations
    vault: Vault
    web: Web
    settings: Settings

    def define(self, ref: str, owner: Owner, request: Start, now: float) -> Definition:
        """The definition's webhook has no secret yet."""
        floor = self.shortest_interval(request.source())
        if request.interval_seconds < floor:
            field = type(request).model_fields["interval_seconds"].alias or ""
            raise invalid(field, f"must be {floor} or more.")
        for name in request.notify:
            self.destinations.require(owner, name)
        webhook = Webhook(request.webhook.url, b"") if request.webhook else None
        return Definition(
            ref=ref,
            owner=owner,
            name=request.watch_name(),
            created_at=now,
            source=self._with_credential_urn(owner, request.source()),
            schedule=plan(now, request.interval_seconds, 0),
            conditions=request.condition_set(),
            destinations=Destinations(webhook, tuple(dict.fromkeys(request.notify))),
            note=request.note,
            parent_run_id=request.parent_run_id,
            ttl_seconds=request.ttl_seconds,
            default_name=request.name is None,
        )

    def shortest_interval(self, source: SourceSpec) -> int:
        """A host that the local operator has allowed may be checked every second."""
        floor = self.settings.min_interval_seconds
        return min(floor, 1) if source.watched_url and self.web.is_on_allow_list(source.watched_url) else floor

    def with_webhook_secret(self, definition: Definition) -> tuple[Definition, str | None]:
        """Give a new webhook its signing secret. Return that too, since it is shown once."""
        webhook = definition.destinations.webhook
        if webhook is None or webhook.sealed_secret:
            return definition, None
        secret = f"whsec_{base64.b64encode(secrets.token_bytes(32)).decode()}"
        webhook = replace(webhook, sealed_secret=self.vault.seal(secret.encode(), definition.webhook_context))
        return replace(definition, destinations=replace(definition.destinations, webhook=webhook)), secret

    def _with_credential_urn(self, owner: Owner, source: SourceSpec) -> SourceSpec:
        """A request can give a credential by its name."""
        if not (name := getattr(source, "credential", None)):
            return source
        return replace(source, credential=self.keyring.resolve(owner, name, source.watched_url, "credentialsNodeUrn"))
