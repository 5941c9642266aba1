"""Prints and formats the command's output. Control characters are removed, so outside text cannot act on a terminal."""

import os
import shlex
import shutil
import sys
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

import click

from wakewhen.model.limits import DAY, HOUR, MINUTE
from wakewhen.model.times import from_iso
from wakewhen.model.values import Json
from wakewhen.rules.fence import one_line, plain

Reply = TypeVar("Reply")
JSON_WANTED = "wakewhen.json"
UNITS = {"d": DAY, "h": HOUR, "m": MINUTE, "s": 1}


def wants_json(context: click.Context | None = None) -> bool:
    return bool((context or click.get_current_context()).meta.get(JSON_WANTED))


def say(text: str) -> None:
    click.echo(plain(text))


def note(text: str) -> None:
    """Print a remark on standard error."""
    click.echo(plain(text), err=True)


def say_json(value: Json) -> None:
    click.echo(one_line(value).encode())


def answer(reply: Reply, view: Callable[[Reply], str]) -> None:
    """Print a reply: as JSON under --json, and otherwise as `view` formats it."""
    if wants_json():
        say_json(reply)
    else:
        say(view(reply))


def cell(value: object) -> str:
    """A value as text on one line, so that outside text cannot imitate the command's own lines."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list):
        return ", ".join(map(cell, value)) or "(none)"
    return "-" if value is None else " ".join(plain(str(value)).split())


def clip(text: str, width: int) -> str:
    return text if len(text) <= width else f"{text[: width - 1]}…"


def table(headings: Sequence[str], rows: Iterable[Sequence[object]], empty: str = "") -> str:
    cells = [[cell(value) for value in row] for row in rows]
    if not cells:
        return empty
    from tabulate import tabulate

    return tabulate(cells, [heading.upper() for heading in headings], "plain", disable_numparse=True)


def columns(rows: Iterable[Mapping[str, object]], empty: str = "", /, **fields: str) -> str:
    """A table with a column for each keyword argument, given as heading="field"."""
    headings = [heading.replace("_", " ") for heading in fields]
    return table(headings, ([row[field] for field in fields.values()] for row in rows), empty)


def facts(named: Mapping[str, object]) -> str:
    """A table of labels and values, without the values that are None."""
    return table((), ((name, value) for name, value in named.items() if value is not None))


def span(seconds: float) -> str:
    """A duration in its two largest units, such as 2h5m."""
    parts: list[str] = []
    left = round(seconds)
    for unit, size in UNITS.items():
        count, left = divmod(left, size)
        if count or parts:
            parts.append(f"{count}{unit}" if count else "")
    return "".join(parts[:2]) or "0s"


def relative(moment: str | None) -> str | None:
    if moment is None:
        return None
    ahead = from_iso(moment) - time.time()
    return f"in {span(ahead)}" if ahead > 0 else f"{span(-ahead)} ago"


def pasteable(*arguments: str) -> str:
    """A wakewhen command line with these arguments, which works when pasted in any folder."""
    program, found = Path(sys.argv[0]), shutil.which("wakewhen")
    if program.name != "wakewhen":
        return shlex.join([sys.executable, "-m", "wakewhen", *arguments])
    return shlex.join(["wakewhen" if found and program.samefile(found) else os.path.abspath(program), *arguments])
