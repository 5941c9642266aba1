"""Each way of reading content, through every interface, on an input and on ten times as much."""

import json
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from typing import NamedTuple

from benchmarks.interfaces import copy_store
from benchmarks.processes import Tree
from benchmarks.run import Run, ms, show, tool, verify
from benchmarks.served import Served, served
from benchmarks.site import sized
from benchmarks.stack import emulated
from wakewhen.model.limits import MB
from wakewhen.model.values import Json

Call = Callable[..., Json]


class Feature(NamedTuple):
    name: str
    content: str
    size: int
    """Of the smaller input: its rows, entries, items or pages."""
    condition: dict[str, Json] | None = None
    find: str | None = None

    def preview(self, url: str) -> dict[str, Json]:
        conditions = {"conditions": [{"id": "it", **self.condition}]} if self.condition else {}
        return {"url": url, **conditions, **({"find": self.find} if self.find else {})}


FEATURES = (
    Feature("Suggestions for a page", "table", 500),
    Feature("Finding a value", "table", 190, find="$7.95"),
    Feature("Main content", "table", 500, {"type": "content_changed"}),
    Feature("Table rows as items", "table", 500, {"type": "new_items", "selector": "tr"}),
    Feature("Suggestions for JSON", "json", 500),
    Feature("JSON items", "json", 500, {"type": "new_items", "path": "items"}),
    Feature("`$..price`", "json", 500, {"type": "json_path", "path": "$..price", "op": "changed"}),
    Feature("A feed", "feed", 500, {"type": "new_items"}),
    Feature("A selector on XML", "feed", 800, {"type": "selector_text", "selector": "item > title", "op": "changed"}),
    Feature("A PDF", "pdf", 50, {"type": "content_changed"}),
)
POSTED_ITEMS = 80


def measure(run: Run) -> None:
    ministack = tool("ministack", "ministack") if run.peers else None
    rows = []
    with served(run) as service, ExitStack() as exits:
        ways: dict[str, Call] = {
            "HTTP": partial(service.call, "POST", "/v1/preview"),
            "MCP": partial(service.call_tool, "watch_preview"),
            "CLI": partial(_by_command, service),
        }
        stack = exits.enter_context(emulated(run, ministack)) if ministack else None
        if stack:
            copy_store(service)
            ways["Lambda handlers"] = partial(stack.call, "POST", "/v1/preview")
        for feature in FEATURES[:2] if run.quick else FEATURES:
            sizes = [run.size(feature.size, 10) * factor for factor in (1, 10)]
            requests = [feature.preview(run.site.sized_url(feature.content, size)) for size in sizes]
            row = [feature.name, ", ".join(f"{len(sized(feature.content, size)) / MB:.2f}" for size in sizes)]
            row += [
                ", ".join(_least(run, partial(_previewed, way, each)) for each in requests) for way in ways.values()
            ]
            row.append(_peak(service.tree, partial(ways["HTTP"], requests[-1])))
            rows.append(row)
        posts = [_posts(run, service.call), "", "", *([_posts(run, stack.call)] if stack else []), ""]
        megabytes = ", ".join(f"{len(sized('json', POSTED_ITEMS * factor)) / MB:.2f}" for factor in (1, 10))
        rows.append(["A post to a channel", megabytes, *posts])
    show("The least ms of three previews: of an input, and of ten times as much.", ["", "MB", *ways, "Worker MB"], rows)


def _by_command(service: Served, request: Json) -> Json:
    (service.folder / "preview.json").write_text(json.dumps(request))
    return service.command("preview", "--file", "preview.json")[0]


def _previewed(way: Call, request: Json) -> None:
    report = way(request)
    verify(report["ok"], f"a preview succeeds ({report['error']})")
    verify(
        report.get("suggestions") or any(each["holds"] is not None for each in report["conditions"]),
        "a preview reads something",
    )


def _posts(run: Run, call: Call) -> str:
    condition = {"id": "it", "type": "json_path", "path": "items[0].price", "op": "gt", "value": 0}
    address = call("POST", "/v1/channels", {"name": "bench", "conditions": [condition]})["postUrl"]

    def post(body: Json) -> None:
        verify(call("POST", address[address.rindex("/", 0, address.rindex("/")) :], body)["fired"], "a post fires")

    return ", ".join(_least(run, partial(post, json.loads(sized("json", POSTED_ITEMS * n)))) for n in (1, 10))


def _least(run: Run, work: Callable[[], object]) -> str:
    def timed() -> float:
        began = time.perf_counter()
        work()
        return time.perf_counter() - began

    return ms(min(timed() for _ in range(run.size(3, 1))))


def _peak(tree: Tree, work: Callable[[], object]) -> str:
    """The largest resident size, during the work, of any of the service's workers that is running."""
    thread, peak = threading.Thread(target=work), 0
    thread.start()
    while thread.is_alive():
        peak = max(peak, tree.largest_busy_child())
    return f"{peak / MB:.0f}"
