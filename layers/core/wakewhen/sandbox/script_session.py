"""The parent's side of one script run. It makes the tool calls, and checks every count and size itself."""

import re
import time
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import msgspec

from wakewhen.model import limits
from wakewhen.model.errors import CheckFailed, Failure, ToolError
from wakewhen.model.limits import KB, MB
from wakewhen.model.values import Json, encode, shorten, whole_characters
from wakewhen.sandbox.messages import Answer, Ended, Execute, JobFailed, Log, ProtocolError, ToolCall, UtcOffset
from wakewhen.sandbox.ports import CallTool, ScriptRun
from wakewhen.sandbox.worker import Worker, WorkerDied, WorkerTimeout

MESSAGE_BYTES = 400
NAME_CHARS = 128
LOGS_CUT = "… (further logs were dropped)"
# White space, control characters and those that set the direction of text.
BREAKS = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]+")


def one_line(text: str, size: int = MESSAGE_BYTES) -> str:
    return shorten(BREAKS.sub(" ", text).strip(), size)


class ScriptSession:
    def __init__(self, emits: int, call: CallTool, seconds: float) -> None:
        self._emits = max(emits, 0)
        self._call = call
        self._seconds = seconds
        self._deadline = time.monotonic() + seconds
        self._calls = 0
        self._logs: list[str] = []
        self._log_room = limits.LOG_BYTES

    def follow(self, worker: Worker, job: Execute, state: bytes) -> ScriptRun:
        """Whatever this raises leaves the script in mid-run, so the caller must end the worker."""
        report, payload = worker.begin(job, state, self._deadline - time.monotonic())
        while True:
            match report:
                case Log(line):
                    self._log(line)
                    report, payload = worker.receive(self._deadline)
                case ToolCall(app, tool):
                    report, payload = worker.ask(*self._answer(app, tool, payload), self._deadline)
                case UtcOffset(zone, moment):
                    report, payload = worker.ask(Answer(), _utc_offset(zone, moment), self._deadline)
                case JobFailed(Failure("script_error" | "script_limit" as code, message)):
                    return self._failed(Failure(code, one_line(message)))
                case Ended(emitted) if len(emitted) <= self._emits:
                    return self._ended(report)
                case _:
                    raise ProtocolError("its reply does not fit the job")

    def cut_short(self, cause: CheckFailed | WorkerDied | ProtocolError | WorkerTimeout) -> ScriptRun:
        match cause:
            case CheckFailed():
                failure = cause.failure
            case WorkerTimeout():
                failure = Failure(
                    "timeout", f"The run took over {self._seconds:.3g} s, with its tools. Make fewer or faster calls."
                )
            case WorkerDied(out_of_cpu=True):
                failure = Failure(
                    "script_limit",
                    f"The script used over {limits.SCRIPT_CPU_SECONDS * 1000:g} ms of CPU. "
                    "Look for an endless loop, or ask its tools for less.",
                )
            case _:
                failure = Failure("script_error", f"The run was cut off ({cause}), and nothing of it was saved.")
        return self._failed(failure)

    def _failed(self, failure: Failure) -> ScriptRun:
        return ScriptRun(logs=self._logs, failure=failure)

    def _log(self, line: str) -> None:
        if self._log_room < 0:
            return
        line = shorten(line, limits.LOG_LINE_BYTES)
        self._log_room = self._log_room - len(line.encode()) if len(self._logs) < limits.LOG_LINES else -1
        self._logs.append(line if self._log_room >= 0 else LOGS_CUT)

    def _answer(self, app: str, tool: str, arguments: bytes) -> tuple[Answer, bytes]:
        self._calls += 1
        if self._calls > limits.CALLS_PER_RUN:
            raise CheckFailed(
                "script_limit",
                f"The script made over {limits.CALLS_PER_RUN} tool calls in one run. "
                "Make fewer, or keep its place in state and go on in the next run.",
            )
        try:
            if max(len(app), len(tool)) > NAME_CHARS:
                raise ToolError(f"The name is too long. An app's or tool's name has at most {NAME_CHARS} characters.")
            result = self._call(app, tool, _arguments(arguments))
            if len(result) > limits.TOOL_RESULT_BYTES:
                raise ToolError(f"The result is over {limits.TOOL_RESULT_BYTES // MB} MB. Ask the tool for less.")
        except ToolError as error:
            return Answer(whole_characters(str(error))), b""
        return Answer(), result

    def _ended(self, ended: Ended) -> ScriptRun:
        state = None if ended.state is None else ended.state.encode()
        if state is not None and (problem := _state_problem(state)):
            return self._failed(Failure("script_limit", problem))
        stop = None if ended.stop is None else one_line(ended.stop, limits.STOP_REASON_BYTES) or "done"
        return ScriptRun([event_data(text) for text in ended.emitted], state, stop, self._logs)


def _utc_offset(zone: str, moment: float) -> bytes:
    """Return the offset in seconds, or nothing for an unknown zone or a time out of range."""
    try:
        offset = datetime.fromtimestamp(moment, ZoneInfo(zone)).utcoffset() or timedelta()
    except (ZoneInfoNotFoundError, ValueError, OverflowError, OSError):
        return b""
    return b"%d" % offset.total_seconds()


class _TooDeep(Exception):
    pass


def _parse(data: bytes) -> Json:
    """Depth is limited here because all that later stores, sends or shows the value is recursive."""
    try:
        value = msgspec.json.decode(data)
    except RecursionError:
        raise _TooDeep from None
    except ValueError:
        raise ProtocolError("it sent a value that is not JSON") from None
    level = [value]
    for _ in range(limits.JSON_DEPTH + 1):
        nests = [item.values() if isinstance(item, dict) else item for item in level if isinstance(item, dict | list)]
        if not nests:
            return value
        level = [item for nest in nests for item in nest]
    raise _TooDeep


def _parse_object(data: bytes) -> dict[str, Json]:
    value = _parse(data)
    if not isinstance(value, dict):
        raise ProtocolError("it sent a value that is not an object")
    return value


def _arguments(data: bytes) -> dict[str, Json]:
    if len(data) > limits.TOOL_ARGUMENT_BYTES:
        raise ToolError(f"The arguments are over {limits.TOOL_ARGUMENT_BYTES // KB} KB. Send less.")
    try:
        return _parse_object(data)
    except _TooDeep:
        raise ToolError(f"The arguments are nested over {limits.JSON_DEPTH} deep. Flatten them.") from None


def _state_problem(state: bytes) -> str | None:
    if len(state) > limits.SCRIPT_STATE_BYTES:
        return f"state is over {limits.SCRIPT_STATE_BYTES // KB} KB as JSON. Keep less, such as only the newest ids."
    try:
        _parse_object(state)
    except _TooDeep:
        return f"state is nested over {limits.JSON_DEPTH} deep. Flatten it."
    return None


def event_data(text: str) -> Json:
    """Parse an event's JSON. If it is too large or too deep, return a preview of it instead."""
    data = text.encode()
    if len(data) <= limits.EVENT_BYTES:
        try:
            value = _parse(data)
            if len(encode(value)) <= limits.EVENT_BYTES:
                return value
        except _TooDeep:
            pass
    # JSON escapes make the preview longer, so it is shortened until it fits.
    size = limits.EVENT_BYTES
    while len(encode(cut := {"truncated": True, "preview": shorten(text, size)})) > limits.EVENT_BYTES:
        size = size * 7 // 8
    return cut
