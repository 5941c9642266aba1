"""The files that the plugin's three processes share: its MCP server, its hook and its follower."""

import fcntl
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Self

from wakewhen.cli.background import is_locked, within
from wakewhen.model.values import digest
from wakewhen.platforms.local.folder import data_folder

SESSION_VARIABLE = "CLAUDE_CODE_SESSION_ID"
REPLY_SECONDS = 1.0
"""How long an event is held back for a tool call in progress, whose reply may hold that event."""


class Conversation:
    """A conversation, with a file that lists the ids of the events that it has been given."""

    def __init__(self, session_id: str) -> None:
        self.id = session_id
        self._path = _folder() / f"{digest(session_id.encode())}.events"

    def has_watches(self) -> bool:
        return self._path.exists()

    def given(self) -> set[str]:
        return set(self._path.read_text().split())

    def mark_given(self, event_ids: Iterable[str]) -> None:
        with _open(self._path) as file:
            file.writelines(f"{each}\n" for each in event_ids)

    @contextmanager
    def tool_call(self) -> Iterator[None]:
        """Delay the delivery of events while a tool call runs."""
        with _open(self._path) as file:
            fcntl.flock(file, fcntl.LOCK_SH)
            yield

    @contextmanager
    def delivery(self) -> Iterator[None]:
        """Lock for a delivery. Wait briefly for tool calls, and for another window's delivery to this conversation."""
        with _open(self._path) as file:
            within(REPLY_SECONDS, lambda: _try_lock(file))
            yield


class Window:
    """A Claude Code process, with a file that names its conversation and is locked while its follower runs.

    /clear and /resume change the conversation without a restart of the follower or the MCP server, so the id in their
    environment goes out of date.
    """

    def __init__(self, pid: int) -> None:
        self._pid = pid
        self._path = _folder() / f"{pid}.window"

    def is_open(self) -> bool:
        try:
            os.kill(self._pid, 0)
        except (ProcessLookupError, PermissionError):
            return False
        return True

    def followed_conversation(self) -> str | None:
        """The id of the open conversation, or None if no follower runs."""
        return self._path.read_text().partition("\n")[0] if is_locked(self._path) else None

    def switch_to(self, session_id: str) -> None:
        # It is overwritten in place, since a new file would not have the lock.
        with suppress(FileNotFoundError), self._path.open("r+") as file:
            file.write(f"{session_id}\n")

    @contextmanager
    def followed(self, session_id: str) -> Iterator[Self]:
        """Mark this window as having a follower, and delete the files of windows that have closed."""
        for path in _folder().glob("*.window"):
            if not Window(int(path.stem)).is_open():
                path.unlink(missing_ok=True)
        with _open(self._path) as file:
            self.switch_to(session_id)
            if not within(REPLY_SECONDS, lambda: _try_lock(file)):
                raise ValueError("This Claude Code process already has a follower.")
            yield self


def _folder() -> Path:
    return data_folder() / "claude-code"


def _open(path: Path) -> IO[str]:
    for folder in (path.parent.parent, path.parent):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return path.open("a")


def _try_lock(file: IO[str]) -> bool:
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
