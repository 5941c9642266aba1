"""The running stdio servers. Each is started on first use, started again if it dies, and ended when idle."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from wakewhen.model.limits import MINUTE
from wakewhen.net.deadline import Deadline
from wakewhen.net.mcp.ports import AppSession, Command

if TYPE_CHECKING:
    from wakewhen.net.mcp.stdio import StdioServer

IDLE_SECONDS = 10 * MINUTE


class Processes:
    def __init__(self, idle_seconds: float) -> None:
        self._idle_seconds = idle_seconds
        self._lock = threading.Lock()
        self._current: dict[str, StdioServer] = {}
        self._all: list[StdioServer] = []

    @contextmanager
    def session(self, name: str, command: Command, deadline: Deadline) -> Iterator[AppSession]:
        from wakewhen.net.mcp.stdio import StdioServer

        with self._lock:
            server = self._current.get(name)
            if server is None or server.command != command or not server.acquire():
                if server:
                    server.retire()
                server = self._current[name] = StdioServer(name, command, self._idle_seconds)
                self._all = [*(each for each in self._all if each.is_alive()), server]
                server.start()
        try:
            yield server.session(deadline)
        finally:
            server.release()

    def close(self) -> None:
        with self._lock:
            for server in self._all:
                server.stop()
            for server in self._all:
                server.join()
