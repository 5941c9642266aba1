"""The bell, within one process."""

import asyncio
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from wakewhen.model.errors import too_many_waiters


class _Listener:
    def __init__(self) -> None:
        self._loop: asyncio.AbstractEventLoop | None = None
        self._event = asyncio.Event()
        self._rang = False

    def ring(self) -> None:
        self._rang = True
        if self._loop:
            with suppress(RuntimeError):  # The loop has closed, and the waiter with it.
                self._loop.call_soon_threadsafe(self._event.set)

    async def rung(self, seconds: float) -> None:
        self._loop = asyncio.get_running_loop()
        self._event.clear()
        if not self._rang:
            timeout = self._loop.call_later(seconds, self._event.set)
            try:
                await self._event.wait()
            finally:
                timeout.cancel()
        self._rang = False


class LocalBell:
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

    def ring(self, ref: str) -> None:
        with self._lock:
            listeners = list(self._listeners.get(ref, ()))
        for listener in listeners:
            listener.ring()

    def ring_all(self) -> None:
        for ref in list(self._listeners):
            self.ring(ref)
