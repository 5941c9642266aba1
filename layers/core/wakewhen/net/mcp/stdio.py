"""One stdio server: its process, and the SDK's client for it, which all runs share."""

import logging
import os
import threading
from collections import deque
from collections.abc import AsyncIterator
from concurrent.futures import Future
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import Any, TextIO

import anyio
from anyio.abc import ObjectSendStream
from anyio.from_thread import BlockingPortal, start_blocking_portal
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.shared.message import SessionMessage
from mcp_types import INTERNAL_ERROR, ErrorData, JSONRPCError, jsonrpc_message_adapter

from wakewhen.model.errors import CheckFailed
from wakewhen.model.limits import KB, TOOL_RESULT_BYTES
from wakewhen.model.secret_names import names_a_secret
from wakewhen.net.deadline import Deadline
from wakewhen.net.http.bodies import too_large
from wakewhen.net.mcp.failures import explain_sdk_error
from wakewhen.net.mcp.ports import Command
from wakewhen.net.mcp.session import McpSession, new_client
from wakewhen.net.ports import Secret
from wakewhen.net.redaction import blank, blank_text

_START_SECONDS = 180
"""A first `npx` or `uvx` downloads the server. That goes on after the run that asked for it has given up."""
_LOGGED_LINES = 10
_SECRET_CHARS = 16

log = logging.getLogger(__name__)


class StdioServer(threading.Thread):
    """The thread lives as long as the process. Whoever creates it is its first user, and must `release` it."""

    def __init__(self, name: str, command: Command, idle_seconds: float) -> None:
        super().__init__(name=name, daemon=True)
        self.command = command
        self._idle_seconds = idle_seconds
        self._secret = _secret_of(command)
        self._connected: Future[tuple[BlockingPortal, Client]] = Future()
        self._changed = threading.Condition()
        self._users = 1
        self._retired = False
        self._stopped = False
        self._exited = False

    def acquire(self) -> bool:
        """Count one more user, and return True, unless the server is ending."""
        with self._changed:
            if self._retired or self._stopped:
                return False
            self._users += 1
            return True

    def release(self) -> None:
        with self._changed:
            self._users -= 1
            self._changed.notify()

    def retire(self) -> None:
        """Take no new users, and end when the present ones have left."""
        with self._changed:
            self._retired = True
            self._changed.notify()

    def stop(self) -> None:
        with self._changed:
            self._stopped = True
            self._changed.notify()

    def session(self, deadline: Deadline) -> McpSession:
        try:
            portal, client = self._connected.result(deadline.left())
        except TimeoutError:
            raise CheckFailed("timeout", "The app's command is still starting. Try again shortly.") from None
        return McpSession(portal, client, _Pipes(self, deadline))

    def explain(self, error: BaseException, deadline: Deadline) -> CheckFailed:
        if isinstance(error, OSError) and not isinstance(error, TimeoutError):
            return CheckFailed("unreachable", f"The app's command could not be started: {error.strerror}.")
        if self._exited or not isinstance(error, Exception):
            return CheckFailed("unreachable", "The app's command exited. The service's log has its last output.")
        failed = explain_sdk_error(error, deadline)
        if failed.failure.code == "timeout":
            # It may have hung, so the next run gets a new process.
            self.retire()
        return failed

    def run(self) -> None:
        output: deque[str] = deque(maxlen=_LOGGED_LINES)
        reading, writing = os.pipe()
        reader = threading.Thread(target=_keep_last_lines, args=(reading, output), daemon=True)
        reader.start()
        with open(writing, "w") as stderr, start_blocking_portal() as portal:
            serving = portal.start_task_soon(self._serve, portal, stderr)
            with self._changed:
                self._wait_for_end()
                self._stopped, died = True, self._exited
            serving.cancel()
        if died:
            reader.join(1)
            log.warning("The app %s exited. Its last output: %r", self.name, blank_text(self._secret, "".join(output)))

    def _wait_for_end(self) -> None:
        while not self._stopped and not (self._retired and not self._users):
            if not self._changed.wait(self._idle_seconds) and not self._users:
                return

    async def _serve(self, portal: BlockingPortal, stderr: TextIO) -> None:
        try:
            with anyio.fail_after(_START_SECONDS) as starting:
                async with new_client(self._streams(stderr), "auto") as client:
                    starting.deadline = float("inf")
                    self._connected.set_result((portal, client))
                    await anyio.sleep_forever()
        except BaseException as error:
            self.retire()
            if not self._connected.done():
                self._connected.set_exception(self.explain(error, Deadline(_START_SECONDS)))
            if not isinstance(error, Exception):
                raise

    @asynccontextmanager
    async def _streams(self, stderr: TextIO) -> AsyncIterator[Any]:
        program, *arguments = self.command.arguments
        parameters = StdioServerParameters(
            command=program, args=arguments, env=dict(self.command.environment), cwd=self.command.folder
        )
        relayed, incoming = anyio.create_memory_object_stream[SessionMessage | Exception]()
        async with stdio_client(parameters, stderr) as (read, write), anyio.create_task_group() as tasks, incoming:
            tasks.start_soon(self._relay, read, relayed)
            yield incoming, write
            tasks.cancel_scope.cancel()

    async def _relay(self, read: Any, relayed: ObjectSendStream[SessionMessage | Exception]) -> None:
        """Pass on the server's messages with secrets redacted, and notice when it exits."""
        with suppress(anyio.BrokenResourceError, anyio.ClosedResourceError):
            async with relayed:
                async for message in read:
                    await relayed.send(self._admit(message) if isinstance(message, SessionMessage) else message)
                self._exited = True
                self.retire()

    def _admit(self, received: SessionMessage) -> SessionMessage:
        json = received.message.model_dump_json(by_alias=True, exclude_unset=True).encode()
        try:
            if len(json) > TOOL_RESULT_BYTES:
                raise too_large(TOOL_RESULT_BYTES)
            redacted = blank(self._secret, json)
            return received if redacted == json else SessionMessage(jsonrpc_message_adapter.validate_json(redacted))
        except CheckFailed as failed:
            problem = failed.failure.message
        except ValueError:
            problem = "The reply repeats one of the app's environment values where it cannot be redacted."
        error = ErrorData(code=INTERNAL_ERROR, message=problem)
        return SessionMessage(JSONRPCError(jsonrpc="2.0", id=getattr(received.message, "id", None), error=error))


class _Pipes:
    """How a session's messages reach a stdio server."""

    def __init__(self, server: StdioServer, deadline: Deadline) -> None:
        self._server = server
        self.deadline = deadline

    def begin(self) -> None:
        pass

    def explain(self, error: Exception) -> CheckFailed:
        return self._server.explain(error, self.deadline)


def _secret_of(command: Command) -> Secret | None:
    """The environment values to redact. Redacting a path, or a word such as `production`, would ruin results."""
    values = [
        value
        for name, value in command.environment
        if name != "PATH" and not os.path.exists(value) and (names_a_secret(name) or len(value) >= _SECRET_CHARS)
    ]
    return Secret("", "", "", tuple(values)) if values else None


def _keep_last_lines(descriptor: int, lines: deque[str]) -> None:
    with open(descriptor, errors="replace") as stream:
        for line in iter(partial(stream.readline, 4 * KB), ""):
            lines.append(line)
