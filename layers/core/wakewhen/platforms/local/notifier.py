"""Notifies waiters within one process."""

import asyncio
import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from wakewhen.events.ports import SharedReads
from wakewhen.model.errors import too_many_waiters


class _Listener:
    def __init__(self) -> None:
        self.loop: asyncio.AbstractEventLoop | None = None
        self.sleep: asyncio.Future[None] | None = None
        self.latest: SharedReads | None = None
        """Stands for the latest notification."""
        self._handled: SharedReads | None = None

    async def wait(self, seconds: float) -> SharedReads | None:
        self.loop = asyncio.get_running_loop()
        if self.latest is self._handled:
            self.sleep = self.loop.create_future()
            timeout = self.loop.call_later(seconds, _wake, [self])
            try:
                await self.sleep
            finally:
                timeout.cancel()
        before, self._handled = self._handled, self.latest
        return None if before is self._handled else self._handled


def _wake(listeners: list[_Listener]) -> None:
    for listener in listeners:
        if listener.sleep and not listener.sleep.done():
            listener.sleep.set_result(None)


class LocalNotifier:
    def __init__(self) -> None:
        self._listeners: dict[str, set[_Listener]] = {}
        self._lock = threading.Lock()

    @contextmanager
    def listen(self, refs: Sequence[str], seconds: float, most: int) -> Iterator[_Listener]:
        listener = _Listener()
        with self._lock:
            if any(len(self._listeners.get(ref, ())) >= most for ref in refs):
                raise too_many_waiters(most)
            for ref in refs:
                self._listeners.setdefault(ref, set()).add(listener)
        try:
            yield listener
        finally:
            with self._lock:
                for ref in set(refs):
                    self._listeners[ref].discard(listener)
                    if not self._listeners[ref]:
                        del self._listeners[ref]

    def notify(self, ref: str) -> None:
        with self._lock:
            listeners = list(self._listeners.get(ref, ()))
        # Each event loop is called once, because each call costs a system call and a thread switch.
        asleep = defaultdict(list)
        shared: SharedReads = {}
        for listener in listeners:
            listener.latest = shared
            if listener.loop:
                asleep[listener.loop].append(listener)
        for loop, sleepers in asleep.items():
            with suppress(RuntimeError):  # The loop has closed, and its waiters with it.
                loop.call_soon_threadsafe(_wake, sleepers)

    def notify_all(self) -> None:
        for ref in list(self._listeners):
            self.notify(ref)
