"""One run of a script, in an engine of its own. What the script sees is set up by prelude.js."""

import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from pathlib import Path
from typing import NamedTuple, NoReturn, Protocol

import msgspec
from _quickjs import Context, JSException, Object

from wakewhen.model import limits
from wakewhen.model.errors import CheckFailed, Failure, ToolError
from wakewhen.model.values import encode, whole_characters_in_json
from wakewhen.sandbox.javascript.source import compiled, new_engine

PRELUDE, REJECTIONS, TIME_ZONES = (
    Context().compile(Path(__file__).with_name(f"{name}.js").read_text("utf-8"), name)
    for name in ("prelude", "rejections", "time_zones")
)

OUT_OF_MEMORY = Failure(
    "script_limit",
    f"The script needed over {limits.SCRIPT_MEMORY_BYTES // limits.MB} MB of memory. "
    "Keep less at once, or ask its tools for less.",
)
NO_MEMORY = re.compile("out of memory|string too long")


class Host(Protocol):
    """What a run needs of the process that it is in."""

    def log(self, line: str) -> None: ...

    def calling(self, app: str, tool: str, arguments: bytes) -> AbstractContextManager[bytes]:
        """Gives the result's JSON or raises ToolError. The script is not charged for CPU until the block ends."""

    def utc_offset(self, zone: str, time: float) -> int | None:
        """The seconds by which a time zone is ahead of UTC at this time, or None if that is not known."""

    def has_grown(self) -> bool:
        """Whether the process has taken on most of the memory that a script may use."""

    def abort(self, failure: Failure) -> NoReturn:
        """End the run from within the engine, where an exception could be caught by the script."""


class ScriptEnding(NamedTuple):
    """A value too large to keep is cut just past its limit, which is enough for the parent to tell."""

    emitted: list[str]
    state: str | None
    stop: str | None


def run(script: str, state: bytes, emits: int, host: Host) -> ScriptEnding:
    """Raises CheckFailed."""
    bytecode = compiled(script)
    bridge = _Bridge(new_engine(), emits, host)
    try:
        return bridge.run(bytecode, state)
    finally:
        # The engine holds the bridge's methods. Without this it would wait for Python's collector.
        del bridge.engine


class _Bridge:
    """The functions that the prelude calls. Text comes as JSON, since the binding would end a string at a NUL."""

    def __init__(self, engine: Context, emits: int, host: Host) -> None:
        self.engine = engine
        self._emits = emits
        self._host = host
        self._emitted: list[str] = []
        self._logged = 0
        self._stop: str | None = None
        self._error: str | None = None

    def run(self, bytecode: bytes, state: bytes) -> ScriptEnding:
        engine = self.engine
        functions = self._expose(self.log, self.emit, self.call, self.stop, self.fail, self.check_memory)
        try:
            engine.eval_bytecode(TIME_ZONES)(*self._expose(self.utc_offset))
            part = engine.eval_bytecode(PRELUDE)(state.decode(), engine.eval_bytecode(REJECTIONS), *functions)
            part("start")(engine.eval_bytecode(bytecode))
            while self._error is None and engine.execute_pending_job():
                pass
            changed = part("finish")()
        except JSException as error:
            self._give_up(error, Failure("script_error", str(error).partition("\n")[0]))
        if self._error is not None and self._stop is None:
            raise CheckFailed("script_error", self._error)
        if self._error is not None:
            self._host.log(f"Error after stop(): {self._error}")
        return ScriptEnding(
            self._emitted, changed and whole_characters_in_json(changed)[: limits.SCRIPT_STATE_BYTES + 1], self._stop
        )

    def _expose(self, *functions: Callable[..., object]) -> Iterator[Object]:
        for function in functions:
            # The binding only makes globals. The prelude replaces this one.
            self.engine.add_callable("state", function)
            yield self.engine.get("state")

    def log(self, line: str) -> bool:
        """Log a line, and return whether there is room for another."""
        self._host.log(_text(line))
        self._logged += 1
        return self._logged <= limits.LOG_LINES

    def emit(self, data: str) -> bool:
        if len(self._emitted) >= self._emits:
            return False
        self._emitted.append(whole_characters_in_json(data)[: limits.EVENT_BYTES + 1])
        return True

    def call(self, app: str, tool: str, arguments: str) -> Object:
        data = whole_characters_in_json(arguments).encode()[: limits.TOOL_ARGUMENT_BYTES + 1]
        try:
            with self._host.calling(_text(app), _text(tool), data) as result:
                return self._parse(b'{"result":%b}' % result)
        except ToolError as error:
            return self._parse(encode({"error": str(error)}))

    def _parse(self, data: bytes) -> Object:
        try:
            return self.engine.parse_json(data.decode(errors="replace"))
        except JSException as error:
            self._give_up(error, Failure("script_limit", "A tool's result is too large or nested too deeply to read."))

    def utc_offset(self, zone: str, time: float) -> int | None:
        return self._host.utc_offset(_text(zone), time)

    def stop(self, reason: str) -> None:
        if self._stop is None:
            self._stop = _text(reason)

    def fail(self, message: str) -> None:
        if self._error is None:
            self._error = _text(message)

    def check_memory(self, message: str | None) -> None:
        """End the run if the engine is out of memory. `message` is that of an error which the engine threw.

        With no room even for an error, the engine throws null. A script can throw null too, so memory use is checked.
        """
        if (
            (message and NO_MEMORY.search(message))
            or self._host.has_grown()
            or self.engine.memory()["malloc_size"] > limits.SCRIPT_MEMORY_BYTES - limits.MB
        ):
            self._host.abort(OUT_OF_MEMORY)

    def _give_up(self, error: JSException, failure: Failure) -> NoReturn:
        self.check_memory(str(error))
        self._host.abort(failure)


def _text(json: str) -> str:
    return msgspec.json.decode(whole_characters_in_json(json), type=str)
