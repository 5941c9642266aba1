"""What every section is given, and how it reports."""

import math
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import click
from tabulate import tabulate

from benchmarks.site import Site

ROOT = Path(__file__).parents[1]


@dataclass(frozen=True)
class Run:
    site: Site
    scratch: Path
    quick: bool
    peers: bool

    def folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def size(self, full: int, quick: int) -> int:
        return quick if self.quick else full


def tool(name: str, program: str) -> Path | None:
    """A program in one of the environments that `make bench` installs."""
    path = ROOT / ".tools" / name / "bin" / program
    if path.exists():
        return path
    click.echo(f"{name} is left out, since it is not installed. `make bench` installs it.")
    return None


def verify(holds: object, claim: str) -> None:
    """A figure for work that was not done is worse than none."""
    if not holds:
        raise click.ClickException(f"The measurement is void, since this was not so: {claim}.")


def until(holds: Callable[[], object], claim: str, seconds: float = 120) -> None:
    deadline = time.monotonic() + seconds
    while not holds():
        verify(time.monotonic() < deadline, claim)
        time.sleep(0.05)


def percentile(values: Iterable[float], share: float) -> float:
    ordered = sorted(values)
    return ordered[math.ceil(share * len(ordered)) - 1]


def ms(seconds: float) -> str:
    return f"{seconds * 1000:,.{2 if seconds < 0.01 else 1 if seconds < 0.1 else 0}f}"


def against(value: float, goal: float | None, at_least: bool = False) -> str:
    """A figure, marked if it misses its goal."""
    missed = goal is not None and (value < goal if at_least else value > goal)
    return f"{value:.2f}{' (missed)' * missed}"


def show(title: str, headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    click.echo(f"\n{title}\n\n{tabulate(rows, headings, 'github', disable_numparse=True)}")
