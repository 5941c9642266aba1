"""`wakewhen serve` as a user runs it, and its API."""

import json
import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

import urllib3

from benchmarks.processes import Tree, finish, free_port, listening
from benchmarks.run import Run, until, verify
from wakewhen.model.limits import DAY
from wakewhen.model.replies import Started
from wakewhen.model.values import Json
from wakewhen.platforms.local.folder import DATABASE
from wakewhen.platforms.local.sqlite import SqliteStore
from wakewhen.storage.store import Store
from wakewhen.watches.repository import Watches

WAKEWHEN = Path(sys.executable).with_name("wakewhen")
KEY = "wk_" + "be" * 24
SETTINGS = {
    "WAKEWHEN_ALLOW_HOSTS": "127.0.0.1",
    "WAKEWHEN_MIN_INTERVAL_SECONDS": "0",
    "WAKEWHEN_MAX_WATCHES": "1000000",
    "WAKEWHEN_MAX_MONITORS": "1000000",
    "WAKEWHEN_MAX_DAILY_TOOL_CALLS": "100000000",
}


def page_watch(url: str, interval: int, selector: str | None = None) -> dict[str, Json]:
    """A request to be woken by every change of the text."""
    condition = {"id": "text", "type": "content_changed", **({"selector": selector} if selector else {})}
    timing = {"intervalSeconds": interval, "ttlSeconds": 2 * DAY}
    return {"url": url, "conditions": [condition], "firePolicy": "every_change", **timing}


class Served:
    def __init__(self, tree: Tree, port: int, folder: Path, environment: dict[str, str], store: Store) -> None:
        self.tree = tree
        self.port = port
        self.folder = folder
        self.environment = environment
        self.store = store
        self.watches = Watches(store, time.time)
        """A second reader of its database, for times that the API rounds to the second."""
        self._pool = urllib3.HTTPConnectionPool("127.0.0.1", port, maxsize=256, retries=False)

    def call(self, method: str, path: str, body: Json = None) -> Json:
        headers = {"Authorization": f"Bearer {KEY}", "Accept": "application/json, text/event-stream"}
        reply = self._pool.request(method, path, json=body, headers=headers)
        verify(reply.status < 300, f"{method} succeeds (it gave {reply.status}, {reply.data[:300]!r})")
        return reply.json()

    def call_tool(self, name: str, arguments: Json) -> Json:
        request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": name, "arguments": arguments}}
        result = self.call("POST", "/mcp", request)["result"]
        verify(not result.get("isError"), f"{name} succeeds ({str(result)[:300]})")
        return result["structuredContent"]

    def command(self, *arguments: str) -> list[Json]:
        """The lines that the command prints with --json."""
        output = finish([WAKEWHEN, *arguments, "--json"], self.folder, self.environment).output
        return list(map(json.loads, output.splitlines()))

    def start(self, requests: Sequence[dict[str, Json]], at_once: int = 2) -> list[Started]:
        def start(request: dict[str, Json]) -> Started:
            started: Started = self.call("POST", "/v1/monitors" if "script" in request else "/v1/watches", request)
            verify(started["firstCheck"]["ok"], f"a first check succeeds ({started['firstCheck']['error']})")
            return started

        with ThreadPoolExecutor(at_once) as pool:
            return list(pool.map(start, requests))

    def totals(self, started: Sequence[Started]) -> tuple[int, int]:
        """The checks and the triggers so far of watches that must all be healthy."""
        states = [state for state in self.watches.states([each["ref"] for each in started]) if state]
        errors = [state.health.last_error for state in states if state.health.last_error]
        verify(len(states) == len(started) and not errors, f"every check succeeds ({errors[:1]})")
        return sum(state.activity.checks for state in states), sum(state.activity.triggers for state in states)

    def scheduled_cost(self, requests: Sequence[dict[str, Json]], seconds: int, fires: bool = False) -> float:
        """The whole tree's CPU for each check, while these watches run on their timers and nothing is asked of it."""
        started = self.start(requests)
        time.sleep(1)
        cpu, (checks, triggers) = self.tree.cpu(), self.totals(started)
        time.sleep(seconds)
        until(lambda: self.totals(started)[0] > checks, "scheduled checks are made")
        cpu, (all_checks, all_triggers) = self.tree.cpu() - cpu, self.totals(started)
        for each in started:
            self.call("DELETE", f"/v1/watches/{each['ref']}")
        # Checks that are under way must not be taken for the next watcher's.
        time.sleep(0.5)
        checks, triggers = all_checks - checks, all_triggers - triggers
        verify(triggers == checks * fires, f"{triggers} triggers are right for {checks} checks")
        return cpu / checks


@contextmanager
def served(run: Run, browser: bool = False) -> Iterator[Served]:
    """The browser is off by default, since a first check tries it on most real pages. Later checks cost the same."""
    folder, port = run.folder(), free_port()
    environment = {
        **SETTINGS,
        **({} if browser else {"WAKEWHEN_BROWSER": "off"}),
        "WAKEWHEN_API_KEY": KEY,
        "WAKEWHEN_DATA_DIR": str(folder),
        "WAKEWHEN_URL": f"http://127.0.0.1:{port}",
        **run.site.tls_environment,
    }
    with (
        listening([WAKEWHEN, "serve", "--port", str(port)], folder, environment, port) as tree,
        closing(SqliteStore(folder / DATABASE)) as store,
    ):
        service = Served(tree, port, folder, environment, store)
        service.call("GET", "/healthz")
        yield service
