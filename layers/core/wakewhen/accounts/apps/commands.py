"""Registering a stdio server as an app. Only the operator does this, directly on the store: no route leads here."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from wakewhen.accounts.apps.registry import app_summary, replacement_impact
from wakewhen.accounts.apps.sealed import seal_setting
from wakewhen.accounts.apps.tools import OwnAccess
from wakewhen.accounts.audit import Audit, listed
from wakewhen.accounts.organisations import no_such_organisation, operator
from wakewhen.accounts.records import App
from wakewhen.accounts.requests import AppName, ReadOnlyToolsRequest
from wakewhen.accounts.vault import Vault
from wakewhen.model.replies import AppSummary, Impact
from wakewhen.model.requests import parse
from wakewhen.net.mcp.ports import Command
from wakewhen.storage import layout
from wakewhen.storage.items import Put
from wakewhen.storage.store import Store


@dataclass(frozen=True)
class CommandApps:
    store: Store
    vault: Vault
    audit: Audit
    org: str

    def dry_run(self, name: str, command: Command, read_only: Sequence[str]) -> Impact:
        app, item = self._define(name, command, read_only), self.store.get(layout.app(self.org, name))
        old = layout.unpack(item, App) if item else None
        return replacement_impact(old, app)

    def put(self, name: str, command: Command, read_only: Sequence[str]) -> AppSummary:
        app = self._define(name, command, read_only)
        detail = f"command: {app.program}; readOnlyTools: {listed(read_only)}"
        record = self.audit.record(operator(self.org), "app.put", name, detail=detail)
        self.store.write(Put(layout.pack(layout.app(self.org, name), app)), record)
        return app_summary(app, OwnAccess(None, None), for_admin=True)

    def _define(self, name: str, command: Command, read_only: Sequence[str]) -> App:
        parse(AppName, {"name": name})
        parse(ReadOnlyToolsRequest, {"readOnlyTools": list(read_only)})
        if self.store.get(layout.organisation(self.org)) is None:
            raise no_such_organisation(self.org)
        # Arguments can hold secrets too, so all but the program's name is sealed.
        sealed = seal_setting(self.vault, self.org, name, command)
        return App(name, "", None, tuple(read_only), Path(command.arguments[0]).name, sealed)
