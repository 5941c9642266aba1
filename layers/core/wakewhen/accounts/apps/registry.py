"""Registering, listing and removing apps."""

from collections.abc import Iterator
from dataclasses import dataclass

from msgspec.structs import replace

from wakewhen.accounts.apps.sealed import app_partition, seal_setting
from wakewhen.accounts.apps.tools import AppTools, OwnAccess, no_such_app
from wakewhen.accounts.audit import Audit, listed
from wakewhen.accounts.changes import AccessChanges
from wakewhen.accounts.keyring import Keyring
from wakewhen.accounts.records import App, Caller
from wakewhen.accounts.requests import AppName, AppRequest
from wakewhen.accounts.vault import Vault
from wakewhen.model.errors import CheckFailed, Refusal
from wakewhen.model.replies import AppList, AppSummary, Deleted, Impact
from wakewhen.model.requests import parse
from wakewhen.model.times import Clock
from wakewhen.net.mcp.ports import OAuthClient
from wakewhen.net.ports import Web
from wakewhen.rules.masking import mask_url, origin
from wakewhen.storage import layout
from wakewhen.storage.items import Conflict, Delete, Put
from wakewhen.storage.store import Store


def app_summary(app: App, own: OwnAccess, for_admin: bool) -> AppSummary:
    # Some servers carry their key in the path, which members may use but not read.
    url = mask_url(app.url) if for_admin else origin(app.url)
    return {
        "name": app.name,
        "url": None if app.program else url,
        "command": app.program,
        "sharedCredential": app.shared_credential,
        "readOnlyTools": list(app.read_only_tools),
        "credential": own.credential,
        "signedIn": own.signed_in_url == app.url,
    }


def replacement_impact(old: App | None, new: App) -> Impact:
    """The dry run of registering `new` in place of `old`, if there is one. No watch ends, but settings can be lost."""
    return {"dryRun": True, "ends": [], "losses": list(_losses(old, new)) if old else [], "warnings": []}


def _losses(old: App, new: App) -> Iterator[str]:
    if old.program or old.url != new.url:
        yield f"The app {old.name} exists, and monitors that use it will call the new server instead."
    if old.program:
        yield "Its command and environment are dropped."
    if old.shared_credential not in (None, new.shared_credential):
        yield f"Its shared credential, {old.shared_credential}, is dropped."
    if old.sealed_oauth_client and not new.sealed_oauth_client:
        yield "Its OAuth client is dropped."
    if dropped := [tool for tool in old.read_only_tools if tool not in new.read_only_tools]:
        yield f"These tools are no longer allowed as read-only: {', '.join(dropped)}."


@dataclass(frozen=True)
class AppRegistry:
    store: Store
    clock: Clock
    app_tools: AppTools
    keyring: Keyring
    vault: Vault
    web: Web
    changes: AccessChanges
    audit: Audit

    def put(self, caller: Caller, name: str, request: AppRequest, dry_run: bool = False) -> AppSummary | Impact:
        self.audit.require_admin(caller, "app.put")
        org, app = caller.owner.org, self._define(caller, parse(AppName, {"name": name}).name, request)
        change = Put(layout.pack(layout.app(org, name), app))
        if dry_run:
            return replacement_impact(self.app_tools.app(org, name), app)
        detail = (
            f"url: {origin(app.url)}; sharedCredential: {app.shared_credential or 'none'}; "
            f"readOnlyTools: {listed(app.read_only_tools)}"
        )
        self.store.write(change, self.audit.record(caller.owner, "app.put", name, detail=detail))
        return self.summary(caller, app)

    def set_read_only_tools(self, caller: Caller, name: str, tools: list[str]) -> AppSummary:
        """Change only which of an app's tools count as read-only."""
        self.audit.require_admin(caller, "app.read_only_tools")
        item = self.store.get(layout.app(caller.owner.org, name))
        if item is None:
            raise no_such_app()
        app = replace(layout.unpack(item, App), read_only_tools=tuple(tools))
        record = self.audit.record(caller.owner, "app.read_only_tools", name, detail=listed(tools))
        try:
            self.store.write(Put(layout.pack(item.address, app), item.stamp), record)
        except Conflict:
            raise Refusal("conflict", "The app was changed by another request. Try again.") from None
        return self.summary(caller, app)

    def delete(self, caller: Caller, name: str, dry_run: bool = False) -> Deleted | Impact:
        self.audit.require_admin(caller, "app.delete")
        org = caller.owner.org
        self.app_tools.registered(org, name)
        change = Delete(layout.app(org, name))
        if dry_run:
            return self.changes.dry_run(org, change)
        # Remove people's tokens first, so that a crash cannot leave them behind.
        self.store.retire(app_partition(org, name), int(self.clock()))
        self.changes.apply(org, change, self.audit.record(caller.owner, "app.delete", name))
        return {"deleted": name}

    def all(self, caller: Caller) -> AppList:
        return {"apps": [self.summary(caller, app) for app in self.app_tools.all(caller.owner.org)]}

    def summary(self, caller: Caller, app: App) -> AppSummary:
        return app_summary(app, self.app_tools.own_access(caller.owner, app), caller.is_admin)

    def _define(self, caller: Caller, name: str, request: AppRequest) -> App:
        shared = request.shared_credential
        shared = shared and self.keyring.resolve(caller.owner, shared, request.url, "sharedCredential")
        try:
            self.web.admit(request.url)
        except CheckFailed as failed:
            raise Refusal("url_forbidden", failed.failure.message, "url") from None
        app = App(name, request.url, shared, tuple(request.read_only_tools))
        if given := request.oauth_client:
            client = OAuthClient(given.issuer, given.client_id, given.client_secret)
            return replace(app, sealed_oauth_client=seal_setting(self.vault, caller.owner.org, name, client))
        return app
