"""Saves cursors, in a file for each event log and cursor name. A watch's log is named by its ref, not its secret."""

import fcntl
import re
import time
from collections.abc import Iterable
from contextlib import ExitStack
from typing import IO, NamedTuple, Self

from wakewhen.platforms.local.folder import data_folder, write_private

LOCK_SECONDS = 4.0
"""How long to wait for a lock. An interrupted wait needs this long to stop its command."""


class Position(NamedTuple):
    after: int
    handled: tuple[str, ...] = ()
    """The ids of handled events past `after`. The inbox gives one cursor for a whole reply, not one for each event."""


class Cursors:
    """A context manager that locks these cursors against other waits. With no name, nothing is locked or saved."""

    def __init__(self, name: str | None, logs: Iterable[str]) -> None:
        if name and not re.fullmatch(r"[\w-]{1,64}", name):
            raise ValueError("A cursor's name is up to 64 letters, digits, - and _.")
        self._paths = {log: data_folder() / "cursors" / f"{log}.{name}.seq" for log in logs if name}
        self.locks: list[int] = []
        """The --exec command inherits these descriptors, so the locks hold even if this process is killed."""

    def __enter__(self) -> Self:
        with ExitStack() as exits:
            for log, path in self._paths.items():
                for folder in (path.parent.parent, path.parent):
                    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                file = exits.enter_context(path.with_suffix(".lock").open("w"))
                _lock(file, log)
                # Closing alone would leave the lock with anything that a command left running in the background.
                exits.callback(fcntl.flock, file, fcntl.LOCK_UN)
                self.locks.append(file.fileno())
            self._exits = exits.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._exits.close()

    def load(self) -> dict[str, Position]:
        positions = {}
        for log, path in self._paths.items():
            if path.exists():
                after, *handled = path.read_text(errors="replace").split() or [""]
                if not after.isdecimal():
                    raise ValueError(f"{path} holds no cursor. Say where to go on from with --after.")
                positions[log] = Position(int(after), tuple(handled))
        return positions

    def save(self, log: str, position: Position) -> None:
        if log in self._paths:
            write_private(self._paths[log], " ".join([str(position.after), *position.handled]).encode() + b"\n")


def _lock(file: IO[str], log: str) -> None:
    deadline = time.monotonic() + LOCK_SECONDS
    while True:
        try:
            return fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            if time.monotonic() > deadline:
                raise ValueError(
                    f"Another wait, or a command that it started, is handling the events of {log}. "
                    "To get them here too, give --cursor another name."
                ) from None
            time.sleep(0.05)
