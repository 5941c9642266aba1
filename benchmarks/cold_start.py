"""How long a function takes to import and wire, and a command to run, beside the least that they could."""

import sys
from collections.abc import Callable, Mapping
from functools import partial
from statistics import median

from benchmarks.processes import finish
from benchmarks.run import ROOT, Run, against, ms, show, verify
from benchmarks.served import WAKEWHEN, page_watch, served
from benchmarks.site import KEPT
from benchmarks.stack import environment_for
from wakewhen.model.limits import DAY

TIMED = "import sys, time; began = time.perf_counter(); %s; print(time.perf_counter() - began, *sys.modules)"
FUNCTIONS = {"check": 2, "wait": 1.5, "dispatch": None, "deliver": None, "sweep": None, "api": None, "mcp": None}
FIRST_READ = """
from wakewhen.conditions.spec import Condition, ConditionSet
from wakewhen.content.page import Page
from wakewhen.sandbox.workers import Workers
page = Page("https://example.com/", 200, "text/html", b"<h1>Desk lamp</h1>", asked_url="https://example.com/")
Workers(1).read(page, ConditionSet((Condition("text", "content_changed"),)), [None], bytes)
"""
NOT_FOR_A_PAGE_CHECK = {"pydantic", "mcp", "quickjs", "_quickjs"}


def measure(run: Run) -> None:
    least = partial(_import_time, "check", "import boto3; boto3.client('dynamodb')")
    names = ["check"] if run.quick else list(FUNCTIONS)
    functions = {name: (partial(_import_time, name, "import app"), FUNCTIONS[name]) for name in names}
    functions["check, and reading its first page"] = (
        partial(_import_time, "check", f"import app; exec({FIRST_READ!r})"),
        2,
    )
    _compare(run, "Function", "Importing boto3 and making a client", least, functions)
    with served(run) as service:
        service.start([page_watch(url, DAY) for url in run.site.urls(10, "same", KEPT, small=True)])

        def wall(*command: str) -> Callable[[], float]:
            return lambda: finish(command, service.folder, service.environment).wall

        commands = {f"wakewhen {word}": (wall(str(WAKEWHEN), word), 2) for word in ("--help", "list")}
        least_command = wall(sys.executable, "-c", "import requests")
        _compare(run, "Command", "Starting Python and importing requests", least_command, commands)


def _import_time(function: str, code: str) -> float:
    # Nothing listens at this endpoint, and wiring calls nothing.
    done = finish([sys.executable, "-c", TIMED % code], ROOT / "functions" / function, environment_for(port=1))
    seconds, *modules = done.output.split()
    verify(function != "check" or NOT_FOR_A_PAGE_CHECK.isdisjoint(modules), "check imports only what a page needs")
    return float(seconds)


def _compare(
    run: Run,
    what: str,
    reference: str,
    least: Callable[[], float],
    cases: Mapping[str, tuple[Callable[[], float], float | None]],
) -> None:
    """They take turns, so that other load falls on all alike. The median drops a first turn that compiles."""
    turns = [[least(), *(timed() for timed, _ in cases.values())] for _ in range(run.size(7, 1))]
    floor, *times = map(median, zip(*turns, strict=True))
    rows = [
        [name, ms(seconds), against(seconds / floor, goal), goal or ""]
        for (name, (_, goal)), seconds in zip(cases.items(), times, strict=True)
    ]
    show(f"{reference} takes {ms(floor)} ms.", [what, "ms", "Times that", "Goal"], rows)
