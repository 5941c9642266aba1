"""Speaks the Chrome DevTools Protocol (CDP) over a WebSocket or a pair of pipes."""

import os
import select
import threading
from collections.abc import Callable
from itertools import count
from time import monotonic
from typing import IO, Any, Protocol

import msgspec
from msgspec import Struct

from wakewhen.model.limits import MB, PAGE_BYTES

MESSAGE_BYTES = 4 * PAGE_BYTES


class Transport(Protocol):
    """The part of a `websockets` connection that is used."""

    def send(self, message: bytes, *, text: bool) -> None: ...

    def recv(self, timeout: float, decode: bool) -> str | bytes: ...


class Pipes:
    """Chromium's own transport, in which a NUL byte ends each message. No other program can connect to it."""

    def __init__(self, to_browser: IO[bytes], from_browser: IO[bytes]) -> None:
        self._to_browser = to_browser
        self._from_browser = from_browser
        self._received = bytearray()
        self._sending = threading.Lock()

    def send(self, message: bytes, *, text: bool) -> None:
        with self._sending:
            self._to_browser.write(message + b"\0")
            self._to_browser.flush()

    def recv(self, timeout: float, decode: bool) -> bytes:
        deadline, searched = monotonic() + timeout, 0
        while (end := self._received.find(0, searched)) < 0:
            searched = len(self._received)
            if not is_readable(self._from_browser, deadline - monotonic()):
                raise TimeoutError
            chunk = os.read(self._from_browser.fileno(), MB)
            if not chunk or searched > MESSAGE_BYTES:
                raise ConnectionResetError
            self._received += chunk
        message = bytes(self._received[:end])
        del self._received[: end + 1]
        return message


def is_readable(pipe: IO[bytes], seconds: float) -> bool:
    poll = select.poll()
    poll.register(pipe, select.POLLIN)
    return bool(poll.poll(max(seconds, 0) * 1000))


class CommandFailed(Exception):
    """The browser answered a command with an error."""


class _Message(Struct):
    id: int = 0
    result: dict[str, Any] = {}
    error: dict[str, Any] | None = None
    method: str = ""
    params: dict[str, Any] = {}


class Cdp:
    """Any thread may `send`. One thread calls and listens, and events reach `on_event` while it does."""

    def __init__(self, transport: Transport, on_event: Callable[[str, dict[str, Any]], None]) -> None:
        self._transport = transport
        self._on_event = on_event
        self._ids = count(1)
        self.session: str | None = None
        """The tab that commands go to. None is the browser itself."""

    def send(self, method: str, **params: object) -> int:
        """Send a command without waiting for its result."""
        number = next(self._ids)
        session = {"sessionId": self.session} if self.session else {}
        command = {"id": number, "method": method, "params": params, **session}
        self._transport.send(msgspec.json.encode(command), text=True)
        return number

    def call(self, method: str, deadline: float, **params: object) -> dict[str, Any]:
        """Raises TimeoutError or CommandFailed."""
        number = self.send(method, **params)
        while (message := self._receive(deadline)).id != number:
            pass
        if message.error:
            raise CommandFailed(method)
        return message.result

    def listen(self, until: float) -> None:
        try:
            while True:
                self._receive(until)
        except TimeoutError:
            return

    def _receive(self, deadline: float) -> _Message:
        if (seconds := deadline - monotonic()) <= 0:
            raise TimeoutError
        message = msgspec.json.decode(self._transport.recv(seconds, False), type=_Message)
        if message.method:
            self._on_event(message.method, message.params)
        return message
