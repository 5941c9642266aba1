"""How each person authenticates to a remote app: with a credential of their own, or by signing in with OAuth."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from wakewhen.accounts.apps.registry import app_summary
from wakewhen.accounts.apps.tools import AppTools, sign_in_address
from wakewhen.accounts.audit import Audit
from wakewhen.accounts.keyring import Keyring
from wakewhen.accounts.quotas import limit_rate
from wakewhen.accounts.records import App, Caller
from wakewhen.model.errors import CheckFailed, Refusal
from wakewhen.model.replies import AppLogin, AppSummary
from wakewhen.model.times import Clock
from wakewhen.net.mcp.ports import Apps
from wakewhen.storage import layout
from wakewhen.storage.items import Delete, Put
from wakewhen.storage.store import Store

LOGINS_PER_MINUTE = 20


@dataclass(frozen=True)
class AppAccess:
    store: Store
    clock: Clock
    app_tools: AppTools
    keyring: Keyring
    apps: Apps
    audit: Audit

    def set_credential(self, caller: Caller, name: str, reference: str | None) -> AppSummary:
        """Use this credential, or with None, the app's shared one. Either way the caller is signed out of the app."""
        app, owner = self._remote(caller, name), caller.owner
        urn = self.keyring.resolve(owner, reference, app.url, "urn") if reference else None
        if url := self.app_tools.own_access(owner, app).signed_in_url:
            with _failures_as_refusals():
                self.apps.sign_out(url, self.app_tools.sign_in(owner, app))
        address = layout.app_credential(owner.org, name, owner.user)
        self.store.write(
            Put(layout.pack(address, urn)) if urn else Delete(address),
            Delete(sign_in_address(owner, name)),
            self.audit.record(owner, "app.credential", name, detail=urn or "none"),
        )
        return self._summary(caller, app)

    def begin_login(self, caller: Caller, name: str, base_url: str, port: int | None) -> AppLogin:
        """Return the app's sign-in page. The browser then returns to `port` on loopback, or else to the console."""
        app = self._remote(caller, name)
        limit_rate(self.store, caller.owner, "sign-ins", LOGINS_PER_MINUTE, self.clock())
        back_to = f"http://127.0.0.1:{port}" if port else base_url
        sign_in = self.app_tools.sign_in(caller.owner, app)
        with _failures_as_refusals():
            return {"url": self.apps.begin_sign_in(app.url, sign_in, f"{back_to}/callback/{name}/{{issuer_hash}}")}

    def finish_login(self, caller: Caller, name: str, callback_url: str) -> AppSummary:
        """Store the app's tokens. This needs a key, so that nobody gets another's tokens by sending them a link."""
        app, owner = self._remote(caller, name), caller.owner
        with _failures_as_refusals():
            self.apps.finish_sign_in(app.url, self.app_tools.sign_in(owner, app), callback_url)
        self.store.write(
            Put(layout.pack(sign_in_address(owner, name), app.url)),
            Delete(layout.app_credential(owner.org, name, owner.user)),
            self.audit.record(owner, "app.login", name),
        )
        return self._summary(caller, app)

    def _remote(self, caller: Caller, name: str) -> App:
        app = self.app_tools.registered(caller.owner.org, name)
        if app.program:
            raise Refusal("conflict", "This app is a local command, so only the operator can set its secrets.")
        return app

    def _summary(self, caller: Caller, app: App) -> AppSummary:
        return app_summary(app, self.app_tools.own_access(caller.owner, app), caller.is_admin)


@contextmanager
def _failures_as_refusals() -> Iterator[None]:
    try:
        yield
    except CheckFailed as failed:
        temporary = failed.failure.code in ("unreachable", "offline")
        raise Refusal("unavailable" if temporary else "invalid_request", failed.failure.message) from None
