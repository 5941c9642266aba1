"""The tool calls of one check. Each is checked against policy, counted and audited."""

from contextlib import ExitStack
from dataclasses import dataclass
from time import monotonic

from msgspec.structs import replace

from wakewhen.accounts.apps.samples import Samples, sample_of
from wakewhen.accounts.apps.tools import AppEndpoint, AppTools, is_read_only, with_remedy
from wakewhen.accounts.audit import Audit
from wakewhen.accounts.callers import Callers
from wakewhen.accounts.keyring import Keyring
from wakewhen.accounts.policy import ACTION, KEY_DELETED, WEB, action_denial
from wakewhen.accounts.quotas import quotas_of, spend
from wakewhen.accounts.records import App, Caller
from wakewhen.accounts.vault import Vault
from wakewhen.model import limits
from wakewhen.model.errors import CheckFailed, Failure, Refusal, ToolError, ToolRefused
from wakewhen.model.replies import Quotas
from wakewhen.model.settings import Settings
from wakewhen.model.times import Clock
from wakewhen.model.values import Json, shorten
from wakewhen.net.mcp.ports import Apps, AppSession
from wakewhen.net.ports import Fetch, Web
from wakewhen.sandbox.ports import Sandbox
from wakewhen.sources.graphql import query
from wakewhen.sources.page import require_success
from wakewhen.sources.source import CheckContext
from wakewhen.storage.items import Add, Conflict
from wakewhen.storage.store import Store

NAME_BYTES = 200
TOOLS_REMEMBERED = 100
FINDING_TOOLS = "search_tools or `wakewhen tools` lists the ones you can use."
HOW_TO_ALLOW = "If it only reads, an admin can add it to the app's readOnlyTools with `wakewhen apps allow`."
UNCATCHABLE = ("sign_in_required", "offline")
"""Errors that a script cannot catch. The owner has to be told to sign in, and being offline is not its fault."""


@dataclass(frozen=True)
class ToolGateway:
    """The ports and rules that tool calls go through."""

    store: Store
    clock: Clock
    sandbox: Sandbox
    web: Web
    app_tools: AppTools
    keyring: Keyring
    callers: Callers
    samples: Samples
    audit: Audit
    settings: Settings

    def quotas(self, caller: Caller) -> Quotas:
        return quotas_of(caller.organisation, self.settings)


def build_gateway(
    store: Store, clock: Clock, settings: Settings, *, web: Web, sandbox: Sandbox, apps: Apps, vault: Vault
) -> ToolGateway:
    keyring, audit = Keyring(store, vault), Audit(store, clock, settings)
    app_tools = AppTools(store, clock, keyring, vault, apps)
    return ToolGateway(
        store, clock, sandbox, web, app_tools, keyring, Callers(store, clock), Samples(store, clock), audit, settings
    )


class ToolCalls(ExitStack):
    """A context manager, which closes its sessions with apps on exit. `read_only` overrides allowMonitorWrites."""

    def __init__(
        self, gateway: ToolGateway, context: CheckContext, used: tuple[str, ...], read_only: bool = False
    ) -> None:
        super().__init__()
        self._gateway = gateway
        self._owner = context.owner
        self._monitor = "preview" if context.preview else context.ref
        self._sessions: dict[AppEndpoint, AppSession] = {}
        self._deadline = monotonic() + context.seconds
        self._preview = context.preview
        self._read_only = read_only
        self.used = list(used)
        self.count = 0
        self.samples: dict[str, Json] = {}
        self.rate_limit: Failure | None = None

    def confirm_access(self) -> Caller:
        """Check access to every tool used so far, so that a loss is noticed even if this run would not call it."""
        caller = self._caller()
        for name in self.used:
            self._permitted_app(caller, *name.split(".", 1))
        return caller

    def call(self, app_name: str, tool: str, arguments: dict[str, Json]) -> bytes:
        app_name, tool = shorten(app_name, NAME_BYTES), shorten(tool, NAME_BYTES)
        caller = self._caller()
        app = self._permitted_app(caller, app_name, tool)
        name = f"{app_name}.{tool}"
        is_new, counted = name not in self.used, self.count
        try:
            result = self._call_app(caller, app, tool, arguments) if app else self._get(caller, arguments)
        except _QuotaSpent:
            raise
        except CheckFailed as failed:
            if failed.failure.code == "offline" and self.count > counted:
                self._refund(caller)
            if failed.failure.code in UNCATCHABLE:
                raise CheckFailed(failed.failure.code, with_remedy(app_name, failed.failure)) from None
            if failed.failure.code == "rate_limited":
                message = f"{name} reported a rate limit, so the monitor is backing off."
                self.rate_limit = replace(failed.failure, message=message)
            raise ToolError(f"{name}: {failed.failure.message}") from None
        except Refusal as refusal:
            raise ToolRefused(f"{name}: {refusal.message}") from None
        if name not in self.samples:
            self.samples[name] = sample_of(result)
            if app and is_new:
                self._gateway.samples.keep(self._owner, app.name, tool, self.samples[name])
        return result

    def _caller(self) -> Caller:
        caller = self._gateway.callers.current(self._owner)
        if caller is None:
            raise CheckFailed("access_revoked", KEY_DELETED)
        if denial := action_denial(caller, ACTION["script"]):
            raise CheckFailed("access_revoked", self._deny(ACTION["script"], denial).message)
        return caller

    def _deny(self, action: str, denial: str) -> Refusal:
        return self._gateway.audit.deny(self._owner, action, denial, self._monitor)

    def _permitted_app(self, caller: Caller, app_name: str, tool: str) -> App | None:
        """Return the app if the policies allow this tool, or raise. The built-in app gives None."""
        name = f"{app_name}.{tool}"
        app = None if app_name == WEB else self._gateway.app_tools.app(self._owner.org, app_name)
        denial = action_denial(caller, f"tool.{name}")
        if not denial and app is None and name != f"{WEB}.get":
            denial = f"{name} is not a tool of any registered app. {FINDING_TOOLS}"
        if denial:
            self._deny(f"tool.{name}", denial)
            raise CheckFailed("access_revoked", denial) if name in self.used else ToolRefused(denial)
        return app

    def _count(self, caller: Caller, name: str) -> None:
        gateway, call = self._gateway, self._one_call(caller)
        try:
            gateway.store.write(
                call,
                gateway.audit.record(self._owner, f"tool.{name}", monitor=self._monitor),
                sync=False,
            )
        except Conflict:
            message = f"Your {call.limit:,} tool calls for today are spent. Monitors go on after midnight UTC."
            raise _QuotaSpent("rate_limited", message, limits.DAY - gateway.clock() % limits.DAY) from None
        self.count += 1
        if name not in self.used and len(self.used) < TOOLS_REMEMBERED:
            self.used.append(name)

    def _refund(self, caller: Caller) -> None:
        """Give back a call that never left this machine, so that being offline does not use up the day's quota."""
        self._gateway.store.write(replace(self._one_call(caller), amount=-1, limit=None), sync=False)

    def _one_call(self, caller: Caller) -> Add:
        quota, now = self._gateway.quotas(caller)["maxDailyToolCalls"], self._gateway.clock()
        return spend(self._owner.org, f"calls#{self._owner.user}", quota, limits.DAY, now)

    def _seconds_left(self) -> float:
        return max(self._deadline - monotonic(), 0.001)

    def _get(self, caller: Caller, arguments: dict[str, Json]) -> bytes:
        # Imported here to keep pydantic out of a page check's cold start.
        from wakewhen.accounts.requests import WebGetRequest
        from wakewhen.model.requests import parse

        request = parse(WebGetRequest, arguments)
        urn = request.credentials_node_urn
        secret = self._gateway.keyring.open(self._owner, urn, request.url) if urn else None
        self._count(caller, f"{WEB}.get")
        seconds = min(self._seconds_left(), limits.CHECK_SECONDS)
        web, fetch = self._gateway.web, Fetch(request.url, request.headers, secret, None, seconds)
        page = query(web, fetch, request.graphql.body()) if request.graphql else web.fetch(fetch)
        require_success(page)
        return self._gateway.sandbox.extract(page, request.selector)

    def _call_app(self, caller: Caller, app: App, tool: str, arguments: dict[str, Json]) -> bytes:
        app_tools = self._gateway.app_tools
        endpoint = app_tools.endpoint(self._owner, app)
        if endpoint not in self._sessions:
            self._sessions[endpoint] = self.enter_context(app_tools.connect(endpoint, self._seconds_left()))
        session = self._sessions[endpoint]
        found = app_tools.recent_tools(endpoint).get(tool) or app_tools.tools(endpoint, session).get(tool)
        if found is None:
            raise Refusal("not_found", f"The app has no such tool. {FINDING_TOOLS}")
        if not is_read_only(app, found) and (remedy := self._why_not_write(caller)):
            raise self._deny(f"tool.{app.name}.{tool}", f"This tool is not marked read-only, so it may write. {remedy}")
        self._count(caller, f"{app.name}.{tool}")
        return session.call(tool, arguments)

    def _why_not_write(self, caller: Caller) -> str | None:
        if not caller.organisation.allow_monitor_writes:
            return HOW_TO_ALLOW
        if self._read_only:
            return f"A watch on a tool never calls one. {HOW_TO_ALLOW}"
        return "A preview never calls one." if self._preview else None


class _QuotaSpent(CheckFailed):
    """Ends the run. Other rate limits are thrown to the script, which may catch them."""
