"""The bell, within one process."""

import asyncio
import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from wakewhen.model.errors import too_many_waiters


class _Listener:
    def __init__(self) -> None:
        self.loop: asyncio.AbstractEventLoop | None = None
        self.event = asyncio.Event()
        self.rang = False

    async def wait(self, seconds: float) -> None:
        self.loop = asyncio.get_running_loop()
        self.event.clear()
        if not self.rang:
            timeout = self.loop.call_later(seconds, self.event.set)
            try:
                await self.event.wait()
            finally:
                timeout.cancel()
        self.rang = False


def _wake(listeners: list[_Listener]) -> None:
    for listener in listeners:
        listener.event.set()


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
        # Each loop is called once, since each call is a system call and a contest for the interpreter.
        asleep = defaultdict(list)
        for listener in listeners:
            listener.rang = True
            if listener.loop:
                asleep[listener.loop].append(listener)
        for loop, sleepers in asleep.items():
            with suppress(RuntimeError):  # The loop has closed, and its waiters with it.
                loop.call_soon_threadsafe(_wake, sleepers)

    def notify_all(self) -> None:
        for ref in list(self._listeners):
            self.notify(ref)
