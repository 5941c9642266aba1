"""Other watchers, each set up for its lowest cost, and the CPU that one of their checks takes."""

import json
import re
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

import urllib3
import yaml

from benchmarks.processes import Tree, finish, free_port, listening
from benchmarks.run import Run, tool, until, verify
from benchmarks.site import Content
from benchmarks.workloads import Workload
from wakewhen.model.values import Json

Cost = Callable[[Workload, list[str]], float | None]
"""From a workload and URLs never seen before to the CPU seconds of one later check, if the peer can make it."""

TRIES = 2
STEADY_SECONDS = 1
"""A try that takes this much CPU is not made again."""
NEW_STOCK = re.compile(r"^\+.*\d.in.stock", re.MULTILINE)
CHANGEDETECTION = {"DISABLE_VERSION_CHECK": "yes", "ALLOW_IANA_RESTRICTED_ADDRESSES": "true", "LOGGER_LEVEL": "ERROR"}
# None of them has a condition for new items, so each is given the least that shows one: a line for each link or id.
FILTERS: dict[Content, list[Json]] = {
    "feed": [{"xpath": {"path": "//item/link/text()", "method": "xml"}}],
    "json": [{"jq": ".items[].id"}],
    "pdf": ["pdf2text"],
}
CHANGEDETECTION_FILTERS: dict[Content, str] = {"feed": "xpath://item/link", "json": "jq:.items[].id"}


@contextmanager
def peers(run: Run) -> Iterator[dict[str, Cost]]:
    found: dict[str, Cost] = {}
    with ExitStack() as exits:
        if run.peers and (program := tool("changedetection", "changedetection.io")):
            folder, port = run.folder(), free_port()
            # Given a first watch, it does not add its examples on public sites.
            first = ["-u", run.site.json_url(1)]
            command = [str(program), "-d", str(folder), "-h", "127.0.0.1", "-p", str(port), *first]
            tree = exits.enter_context(
                listening(command, folder, {**CHANGEDETECTION, **run.site.tls_environment}, port)
            )
            found["changedetection.io"] = _ChangeDetection(run, tree, folder, port).cost
        if run.peers and (program := tool("urlwatch", "urlwatch")):
            command = [str(program), "--urls", "jobs.yaml", "--config", "config.yaml", "--cache", "cache.db"]
            # Its default method keeps the text of scripts and comments, so that it would report them as changes.
            found["urlwatch"] = partial(_batch_cost, run, command, {}, "filter", {"html2text": "pyhtml2text"})
        if run.peers and (program := tool("webchanges", "webchanges")):
            command = [str(program), "--jobs", "jobs.yaml", "--config", "config.yaml", "--database", "cache.db"]
            config = {"version_check": {"enabled": False}}
            found["webchanges"] = partial(_batch_cost, run, command, config, "filters", "html2text")
        yield found


def _batch_cost(
    run: Run, command: list[str], config: Json, field: str, to_text: Json, workload: Workload, urls: list[str]
) -> float:
    """These run every job once and exit. A run of only the first job is taken off, as their start-up."""
    folder = run.folder()
    selector = workload.peer_selector
    filters = FILTERS.get(workload.content) or ([{"css": selector}, to_text] if selector else [to_text])
    jobs = [{"url": url, field: filters, "ssl_no_verify": True} for url in urls]
    (folder / "jobs.yaml").write_text(yaml.safe_dump_all(jobs))
    (folder / "config.yaml").write_text(yaml.safe_dump({"report": {"stdout": {"color": False}}, **config}))
    finish(command, folder, run.site.tls_environment)
    start_up = min(finish([*command, "1"], folder, run.site.tls_environment).cpu for _ in range(TRIES))
    costs = []
    for _ in range(TRIES):
        run.site.hits()
        _, cpu, report = finish(command, folder, run.site.tls_environment)
        statuses = [hit.status for hit in run.site.hits()]
        verify(statuses == [304 if workload.behaviour == "etag" else 200] * len(urls), f"{command[0]} asks for each")
        # Of two snapshots from the same second, urlwatch may compare with the older, and so report a line again.
        reported = len(NEW_STOCK.findall(report)) >= len(urls) if workload.fires else not report
        verify(reported, f"{command[0]} reports all changes and nothing else ({report[:300]})")
        costs.append((cpu - start_up) / (len(urls) - 1))
        if cpu > STEADY_SECONDS:
            break
    return min(costs)


class _ChangeDetection:
    """It is a server, so it is measured while it checks all its watches again."""

    def __init__(self, run: Run, tree: Tree, folder: Path, port: int) -> None:
        self._site = run.site
        self._tree = tree
        key = json.loads((folder / "changedetection.json").read_text())["settings"]["application"]["api_access_token"]
        self._pool = urllib3.HTTPConnectionPool("127.0.0.1", port, headers={"x-api-key": key})
        self._clear()

    def cost(self, workload: Workload, urls: list[str]) -> float | None:
        if workload.content == "pdf" and not workload.fires:
            # It adds the file's checksum to the text, so that any new file is a change.
            return None
        self._site.hits()
        selector = CHANGEDETECTION_FILTERS.get(workload.content, workload.peer_selector)
        filters = {"include_filters": [selector]} if selector else {}
        ids = [self._call("POST", "", {"url": url, **filters})["uuid"] for url in urls]
        self._settle(len(urls))
        until(lambda: self._totals(ids)[0] >= len(urls), "changedetection.io finishes its first checks")
        self._settle(0)
        before = self._totals(ids)
        # It names snapshots by the second, and stalls a check that would reuse a name.
        time.sleep(workload.fires)
        self._site.hits()
        began = self._tree.cpu()
        self._call("GET", "?recheck_all=1")
        cpu = self._settle(len(urls)) - began
        checks, changes = (now - then for now, then in zip(self._totals(ids), before, strict=True))
        verify(
            checks >= len(urls) and changes == checks * workload.fires,
            f"{changes} changes are right for changedetection.io's {checks} checks",
        )
        self._clear()
        return cpu / checks

    def _totals(self, ids: list[str]) -> tuple[int, int]:
        watches = [self._call("GET", f"/{each}") for each in ids]
        verify(not any(watch["last_error"] for watch in watches), "changedetection.io's checks succeed")
        return sum(watch["check_count"] for watch in watches), sum(watch["history_n"] for watch in watches)

    def _settle(self, checks: int) -> float:
        """Its CPU so far, once it has made that many requests and then fallen idle."""
        hits = []

        def all_asked() -> bool:
            hits.extend(self._site.hits())
            return len(hits) >= checks

        until(all_asked, "changedetection.io checks every watch")
        while True:
            cpu = self._tree.cpu()
            time.sleep(0.2)
            if self._tree.cpu() - cpu < 0.01:
                return cpu

    def _clear(self) -> None:
        for each in self._call("GET", ""):
            self._call("DELETE", f"/{each}")

    def _call(self, method: str, path: str, body: Json = None) -> Json:
        reply = self._pool.request(method, f"/api/v1/watch{path}", json=body)
        verify(reply.status < 300, f"changedetection.io takes a request ({reply.data[:300]!r})")
        return reply.json() if reply.data else None
