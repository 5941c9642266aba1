"""One run of a monitor's script, with every call that it makes checked, counted and audited."""

from contextlib import ExitStack
from dataclasses import dataclass
from time import monotonic

from msgspec.structs import replace

from wakewhen.model import limits
from wakewhen.model.access import App, Caller
from wakewhen.model.errors import CheckFailed, Failure, Refusal, ToolError
from wakewhen.model.items import Conflict
from wakewhen.model.pages import Fetch
from wakewhen.model.readings import CheckWarning, Run
from wakewhen.model.settings import Settings
from wakewhen.model.state import State
from wakewhen.model.values import Json, shorten
from wakewhen.model.watch import Definition, ScriptSpec
from wakewhen.ports import AppSession, Sandbox, Web
from wakewhen.rules.decision import recent_emits
from wakewhen.rules.policy import ACTION, action_denial
from wakewhen.service.audit import Audit
from wakewhen.service.callers import Callers
from wakewhen.service.catalogue import WEB, Catalogue, Route, is_read_only
from wakewhen.service.keyring import Keyring
from wakewhen.service.page_checks import require_success
from wakewhen.service.quotas import quotas_of, spend
from wakewhen.service.watches import Watches

NAME_BYTES = 200
TOOLS_REMEMBERED = 100


@dataclass(frozen=True)
class MonitorRuns:
    watches: Watches
    sandbox: Sandbox
    web: Web
    catalogue: Catalogue
    keyring: Keyring
    callers: Callers
    audit: Audit
    settings: Settings

    def run(self, definition: Definition, spec: ScriptSpec, state: State, seconds: float, preview: bool = False) -> Run:
        with ExitStack() as sessions:
            calls = _Calls(self, definition, state, sessions, monotonic() + seconds, preview)
            try:
                caller = calls.confirm_access()
            except CheckFailed as failed:
                return Run(failure=failed.failure)
            memory = self.watches.baseline(definition.ref, state, 0) or spec.first_state
            emits = limits.EMITS_PER_HOUR - len(recent_emits(state, self.watches.clock()))
            run = self.sandbox.run(spec.script, memory, max(emits, 0), calls.call, seconds)

        failure = run.failure
        if failure and failure.code == "script_error" and calls.rate_limit:
            failure = calls.rate_limit
        warnings = self._quota_warnings(caller, calls.count, definition.timetable.interval)
        return replace(run, failure=failure, tools_used=calls.used, rate_limit=calls.rate_limit, warnings=warnings)

    def daily_calls(self, caller: Caller) -> int:
        return quotas_of(caller.organisation, self.settings)["maxDailyToolCalls"]

    def _quota_warnings(self, caller: Caller, count: int, interval: int) -> list[CheckWarning]:
        quota, rate = self.daily_calls(caller), count * limits.DAY // interval
        if rate <= quota or not quota:
            return []
        message = (
            f"At {count} calls a run this makes {rate:,} a day, and you have {quota:,} for all your monitors. "
            f"Make fewer calls, or set interval to {-(-count * limits.DAY // quota)} or more."
        )
        return [CheckWarning("quota", message)]


class _Calls:
    """The calls of one run."""

    def __init__(
        self, runs: MonitorRuns, monitor: Definition, state: State, sessions: ExitStack, deadline: float, preview: bool
    ) -> None:
        self._runs = runs
        self._owner = monitor.owner
        self._monitor = "preview" if preview else monitor.ref
        self._exits = sessions
        self._sessions: dict[Route, AppSession] = {}
        self._deadline = deadline
        self._preview = preview
        self.used = list(state.tools_used)
        self.count = 0
        self.rate_limit: Failure | None = None

    def confirm_access(self) -> Caller:
        """A script that would only call a tool on some runs must not sleep on, unaware that it no longer can."""
        caller = self._caller()
        for name in self.used:
            self._permitted_app(caller, *name.split(".", 1))
        return caller

    def call(self, app_name: str, tool: str, arguments: dict[str, Json]) -> bytes:
        app_name, tool = shorten(app_name, NAME_BYTES), shorten(tool, NAME_BYTES)
        caller = self._caller()
        app = self._permitted_app(caller, app_name, tool)
        try:
            return self._call_app(caller, app, tool, arguments) if app else self._get(caller, arguments)
        except _QuotaSpent:
            raise
        except CheckFailed as failed:
            if failed.failure.code == "rate_limited":
                message = f"{app_name}.{tool} reported a rate limit, so the monitor is backing off."
                self.rate_limit = replace(failed.failure, message=message)
            raise ToolError(f"{app_name}.{tool}: {failed.failure.message}") from None
        except Refusal as refusal:
            raise ToolError(f"{app_name}.{tool}: {refusal.message}") from None

    def _caller(self) -> Caller:
        caller = self._runs.callers.current(self._owner)
        if caller is None:
            raise CheckFailed("access_revoked", "The key that started this monitor has been deleted.")
        if denial := action_denial(caller, ACTION["script"]):
            raise CheckFailed("access_revoked", self._deny(ACTION["script"], denial).message)
        return caller

    def _deny(self, action: str, denial: str) -> Refusal:
        return self._runs.audit.deny(self._owner, action, denial, self._monitor)

    def _permitted_app(self, caller: Caller, app_name: str, tool: str) -> App | None:
        """None is the built-in app."""
        name = f"{app_name}.{tool}"
        app = None if app_name == WEB else self._runs.catalogue.app(self._owner.org, app_name)
        denial = action_denial(caller, f"tool.{name}")
        if not denial and app is None and name != f"{WEB}.get":
            denial = f"{name} is not a tool of any registered app. search_tools lists the ones you can use."
        if denial:
            self._deny(f"tool.{name}", denial)
            raise CheckFailed("access_revoked", denial) if name in self.used else ToolError(denial)
        return app

    def _count(self, caller: Caller, name: str) -> None:
        runs, now = self._runs, self._runs.watches.clock()
        quota = runs.daily_calls(caller)
        try:
            runs.watches.store.write(
                spend(self._owner.org, f"calls#{self._owner.user}", quota, limits.DAY, now),
                runs.audit.record(self._owner, f"tool.{name}", monitor=self._monitor),
                sync=False,
            )
        except Conflict:
            message = f"Your {quota:,} tool calls for today are spent. Monitors go on after midnight UTC."
            raise _QuotaSpent("rate_limited", message, limits.DAY - now % limits.DAY) from None
        self.count += 1
        if name not in self.used and len(self.used) < TOOLS_REMEMBERED:
            self.used.append(name)

    def _seconds_left(self) -> float:
        return max(self._deadline - monotonic(), 0.001)

    def _get(self, caller: Caller, arguments: dict[str, Json]) -> bytes:
        # Imported here because pydantic has no place in a page check's cold start.
        from wakewhen.model.requests import parse
        from wakewhen.model.watch_requests import WebGetRequest

        request = parse(WebGetRequest, arguments)
        urn = request.credentials_node_urn
        secret = self._runs.keyring.open(self._owner, urn, request.url) if urn else None
        self._count(caller, f"{WEB}.get")
        seconds = min(self._seconds_left(), limits.CHECK_SECONDS)
        page = self._runs.web.fetch(Fetch(request.url, request.headers, secret, None, seconds))
        require_success(page)
        return self._runs.sandbox.extract(page, request.selector)

    def _call_app(self, caller: Caller, app: App, tool: str, arguments: dict[str, Json]) -> bytes:
        catalogue = self._runs.catalogue
        route = catalogue.route(self._owner, app)
        if route not in self._sessions:
            self._sessions[route] = self._exits.enter_context(catalogue.connect(route, self._seconds_left()))
        session = self._sessions[route]
        found = catalogue.recent_tools(route).get(tool) or catalogue.tools(route, session).get(tool)
        if found is None:
            raise Refusal("not_found", "The app has no such tool. search_tools lists the ones you can use.")
        if not is_read_only(app, found) and (self._preview or not caller.organisation.allow_monitor_writes):
            remedy = (
                "A preview never calls one."
                if caller.organisation.allow_monitor_writes
                else "An admin can list it in the app's readOnlyTools, or set allowMonitorWrites."
            )
            raise self._deny(f"tool.{app.name}.{tool}", f"This tool is not marked read-only, so it may write. {remedy}")
        self._count(caller, f"{app.name}.{tool}")
        return session.call(tool, arguments)


class _QuotaSpent(CheckFailed):
    """Ends the run, where another rate limit is the script's to catch."""
