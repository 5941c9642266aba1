"""Handles an event for `wait` and `inbox`: prints it, or runs a command that never outlives the wait."""

import os
import signal
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

import click

from wakewhen.cli.endings import Exit, leave
from wakewhen.cli.options import Decorator, duration, together
from wakewhen.cli.output import answer, note
from wakewhen.cli.views import event_view
from wakewhen.client.following import TimeLimit
from wakewhen.model.replies import Event
from wakewhen.rules.fence import prompt

STOP_SECONDS = 2.0
"""How long a command has between SIGTERM and SIGKILL."""

timeout_option: Decorator = click.option("--timeout", type=duration, help="Give up waiting after this long.")
handling_options = together(
    click.option(
        "--exec", "command", metavar="COMMAND", help="Keep waiting, and run this shell command for each event."
    ),
    click.option("--cursor", metavar="NAME", help="Resume where the last wait with this name stopped."),
    timeout_option,
)


class EventHandler:
    """Prints events, or runs a command for each. A timeout of 0 does not limit how long those commands run."""

    def __init__(self, command: str | None, timeout: int | None) -> None:
        if command is not None and not command.strip():
            raise click.UsageError("--exec needs a command.")
        self._command = command
        self._timeout = timeout
        self._time_limit = TimeLimit(timeout)

    def seconds_left(self) -> float | None:
        return None if self._timeout is None else self._time_limit.left()

    def handle(self, event: Event, locks: Sequence[int]) -> None:
        """Return once the event has been handled. Exit if its command fails or the time runs out."""
        if self._command is None:
            return answer(event, event_view)
        seconds = self._time_limit.left() if self._timeout else None
        if seconds == 0:
            leave(Exit.TIMED_OUT)
        again = "The next wait will start with that event."
        try:
            code = _run(self._command, event, seconds, locks)
        except subprocess.TimeoutExpired:
            note(f"--timeout passed, so the command for {event['id']} was stopped. {again}")
            leave(Exit.TIMED_OUT)
        if code:
            note(f"The command exited with {code} for {event['id']}. {again}")
            leave(Exit.COMMAND_FAILED)
        return None


@contextmanager
def signals_as_interrupts() -> Iterator[None]:
    """Treat SIGTERM and SIGHUP like Ctrl-C, so that cleanup runs. A signal that nohup ignores stays ignored."""
    numbers = [number for number in (signal.SIGTERM, signal.SIGHUP) if signal.getsignal(number) != signal.SIG_IGN]
    previous = {number: signal.signal(number, signal.default_int_handler) for number in numbers}
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


def _run(command: str, event: Event, seconds: float | None, locks: Sequence[int]) -> int:
    environment = os.environ | {
        "WAKEWHEN_EVENT_ID": event["id"],
        "WAKEWHEN_EVENT_KIND": event["kind"],
        "WAKEWHEN_JOB_ID": event["jobId"],
        "WAKEWHEN_SEQ": str(event["seq"]),
        "WAKEWHEN_PARENT_RUN_ID": event["run"]["parentRunId"] or "",
    }
    # In a session of its own, the command and all its children can be stopped together.
    with (
        signals_as_interrupts(),
        subprocess.Popen(
            command, shell=True, stdin=subprocess.PIPE, env=environment, pass_fds=locks, start_new_session=True
        ) as process,
    ):
        try:
            process.communicate(f"{prompt(event)}\n".encode(), seconds)
        except (subprocess.TimeoutExpired, KeyboardInterrupt):
            _stop_group(process)
            raise
    return process.returncode


def _stop_group(process: subprocess.Popen[bytes]) -> None:
    # macOS reports a group that holds only zombies as a PermissionError.
    with suppress(ProcessLookupError, PermissionError):
        try:
            os.killpg(process.pid, signal.SIGTERM)
            grace = TimeLimit(STOP_SECONDS)
            while grace.left():
                process.poll()
                os.killpg(process.pid, 0)
                time.sleep(0.02)
        finally:
            os.killpg(process.pid, signal.SIGKILL)
