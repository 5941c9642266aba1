"""Starting processes, and what they and their descendants use."""

import multiprocessing
import os
import resource
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import click
import psutil

Command = Sequence[str | Path]
Environment = Mapping[str, str]


class Finished(NamedTuple):
    wall: float
    cpu: float
    output: str


class Tree:
    """A process and its descendants."""

    def __init__(self, pid: int) -> None:
        self._root = psutil.Process(pid)

    def cpu(self) -> float:
        """Seconds so far, user and system, with those of children that have ended."""
        total = 0.0
        for process in self._processes():
            with suppress(psutil.NoSuchProcess, OSError):
                times = process.cpu_times()
                # Linux's name for another process's CPU clock, which counts nanoseconds where /proc counts 10 ms.
                total += time.clock_gettime(~process.pid << 3 | 2) + times.children_user + times.children_system
        return total

    def resident_bytes(self) -> int:
        total = 0
        for process in self._processes():
            with suppress(psutil.NoSuchProcess):
                total += process.memory_info().rss
        return total

    def largest_busy_child(self) -> int:
        """Its resident bytes, or 0 if all are asleep."""
        sizes = [0]
        for process in self._processes()[1:]:
            with suppress(psutil.NoSuchProcess):
                sizes.append(process.memory_info().rss if process.status() == psutil.STATUS_RUNNING else 0)
        return max(sizes)

    def _processes(self) -> list[psutil.Process]:
        return [self._root, *self._root.children(recursive=True)]


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def finish(command: Command, folder: Path, environment: Environment) -> Finished:
    before, began = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    done = subprocess.run(command, cwd=folder, env=_only(environment, folder), capture_output=True, text=True)
    wall, after = time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN)
    if done.returncode:
        raise click.ClickException(f"{command[0]} ended with status {done.returncode}:\n{done.stderr}")
    return Finished(wall, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, done.stdout)


@contextmanager
def listening(command: Command, folder: Path, environment: Environment, port: int) -> Iterator[Tree]:
    """A server, from when it takes connections."""
    log = folder / "output.log"
    with log.open("w") as output:
        process = subprocess.Popen(
            command, cwd=folder, env=_only(environment, folder), stdout=output, stderr=output, start_new_session=True
        )
    try:
        while not _is_open(port):
            if process.poll() is not None:
                raise click.ClickException(f"{command[0]} did not start:\n{log.read_text()}")
            time.sleep(0.02)
        yield Tree(process.pid)
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@contextmanager
def forked(work: Callable[[], object]) -> Iterator[None]:
    """For the other end of a connection, whose CPU must not count."""
    process = multiprocessing.get_context("fork").Process(target=work, daemon=True)
    process.start()
    try:
        yield
    finally:
        process.kill()
        process.join()


def _only(environment: Environment, home: Path) -> dict[str, str]:
    """No proxy, credential or Python setting of the caller's is passed on."""
    return {"PATH": os.defpath, "HOME": str(home), "TMPDIR": str(home), "LANG": "C.UTF-8", **environment}


def _is_open(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
