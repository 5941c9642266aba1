"""The everyday requests through every way in, with few watches stored and with many."""

import json
import sqlite3
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks.run import Run, ms, show, tool, verify
from benchmarks.served import Served, page_watch, served
from benchmarks.site import KEPT
from benchmarks.stack import NAME, Stack, emulated
from wakewhen.model.limits import DAY
from wakewhen.model.values import Json
from wakewhen.platforms.aws.clients import client
from wakewhen.platforms.aws.rows import row_of
from wakewhen.platforms.local.folder import DATABASE

STEPS = ("start", "list", "get", "wait", "inbox", "history", "edit", "cancel")
LISTED = 10
EDIT = {"intervalSeconds": 3600}
Timings = dict[str, str]


class Way(NamedTuple):
    """The steps of a watch's life through one interface. All but the first are given the reply to the start."""

    start: Callable[[str], Json]
    later: dict[str, Callable[[Json], Json]]


def measure(run: Run) -> None:
    ministack = tool("ministack", "ministack") if run.peers else None
    rows = []
    for stored in [LISTED] if run.quick else [LISTED, 10_000]:
        (url,) = run.site.urls(1, "same", KEPT, small=True)
        with served(run) as service:
            service.start([page_watch(url, DAY)] * stored)
            results = {
                "HTTP": _timed(_over_http(service.call), url, run.size(31, 1)),
                "MCP": _timed(_over_mcp(service), url, run.size(31, 1)),
                "CLI": _timed(_by_command(service), url, run.size(5, 1)),
            }
            began = time.perf_counter()
            verify(not service.call("GET", "/v1/watches?q=nowhere")["watches"], "a search finds nothing")
            results["HTTP, a search that finds nothing"] = {"list": ms(time.perf_counter() - began)}
            if ministack:
                results |= _on_lambda(run, ministack, service, url)
        rows += [[way, f"{stored:,}", *(steps.get(step, "") for step in STEPS)] for way, steps in results.items()]
    title = f"Median ms. A list returns {LISTED} watches, and a wait finds its event at once."
    show(title, ["Interface", "Watches stored", *STEPS], sorted(rows, key=lambda row: row[0]))


def _firing_watch(url: str) -> dict[str, Json]:
    return {**page_watch(url, DAY), "conditions": [{"id": "lamp", "type": "text_contains", "value": "lamp"}]}


def _over_http(call: Callable[..., Json]) -> Way:
    return Way(
        lambda url: call("POST", "/v1/watches", _firing_watch(url)),
        {
            "list": lambda _: call("GET", f"/v1/watches?limit={LISTED}")["watches"],
            "get": lambda watch: call("GET", f"/v1/watches/{watch['ref']}"),
            "wait": lambda watch: call("GET", f"/m/{watch['monitor']}")["events"],
            "inbox": lambda _: call("GET", "/v1/inbox"),
            "history": lambda watch: call("GET", f"/v1/watches/{watch['ref']}/history")["readings"],
            "edit": lambda watch: call("PATCH", f"/v1/watches/{watch['ref']}", EDIT),
            "cancel": lambda watch: call("DELETE", f"/v1/watches/{watch['ref']}"),
        },
    )


def _over_mcp(service: Served) -> Way:
    call = service.call_tool
    return Way(
        lambda url: call("web_poll_start", _firing_watch(url)),
        {
            "list": lambda _: call("web_poll_list", {"limit": LISTED})["watches"],
            "get": lambda watch: call("web_poll_list", {"jobId": watch["ref"]}),
            "wait": lambda watch: call("web_poll_wait", {"monitor": watch["monitor"]})["events"],
            "inbox": lambda _: call("watch_inbox", {}),
            "history": lambda watch: call("web_poll_list", {"jobId": watch["ref"], "history": True}),
            "edit": lambda watch: call("watch_update", {"jobId": watch["ref"], "changes": EDIT}),
            "cancel": lambda watch: call("web_poll_cancel", {"jobId": watch["ref"]}),
        },
    )


def _by_command(service: Served) -> Way:
    call = service.command

    def start(url: str) -> Json:
        (service.folder / "watch.json").write_text(json.dumps(_firing_watch(url)))
        return call("start", "--file", "watch.json")[0]

    return Way(
        start,
        {
            "list": lambda _: call("list", "--limit", str(LISTED))[0]["watches"],
            "get": lambda watch: call("show", watch["ref"]),
            "wait": lambda watch: call("wait", watch["monitor"]),
            "inbox": lambda _: call("inbox"),
            "history": lambda watch: call("history", watch["ref"]),
            "edit": lambda watch: call("edit", watch["ref"], "--every", "1h"),
            "cancel": lambda watch: call("stop", watch["ref"]),
        },
    )


def _on_lambda(run: Run, ministack: Path, service: Served, url: str) -> dict[str, Timings]:
    """The emulator's own time says nothing about AWS, so this is the handlers' CPU and what they read."""
    with emulated(run, ministack) as stack:
        copy_store(service)
        way = _over_http(stack.call)
        return {
            "Lambda, CPU": _timed(way, url, run.size(15, 1), time.process_time),
            "Lambda, AWS calls and KB read": _counted(stack, way, url),
        }


def copy_store(service: Served) -> None:
    with closing(sqlite3.connect(service.folder / DATABASE)) as database:
        partitions = [name for (name,) in database.execute("SELECT DISTINCT part FROM items")]
    items = [item for partition in partitions for item in service.store.query(partition)]
    puts = [{"PutRequest": {"Item": row_of(item)}} for item in items]
    for first in range(0, len(puts), 25):
        client("dynamodb").batch_write_item(RequestItems={NAME: puts[first : first + 25]})


def _life(way: Way, url: str) -> Iterator[str]:
    """Takes each step, and then gives its name."""
    started = way.start(url)
    yield "start"
    for name, step in way.later.items():
        verify(step(started), f"{name} returns something")
        yield name


def _timed(way: Way, url: str, lives: int, clock: Callable[[], float] = time.perf_counter) -> Timings:
    seconds = defaultdict(list)
    for _ in range(lives):
        began = clock()
        for step in _life(way, url):
            seconds[step].append(clock() - began)
            began = clock()
    return {step: ms(median(each)) for step, each in seconds.items()}


def _counted(stack: Stack, way: Way, url: str) -> Timings:
    life = _life(way, url)
    usages = {step: stack.usage(partial(next, life)) for step in ("start", *way.later)}
    return {step: f"{used['calls']:.0f}, {used['bytes read'] / 1000:.1f}" for step, used in usages.items()}
