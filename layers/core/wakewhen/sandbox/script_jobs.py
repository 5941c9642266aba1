"""The program of a script worker.

The process is reused, because a fork costs several times what a run does. Each run has an engine of its own.
"""

import os
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

from wakewhen.model import limits
from wakewhen.model.errors import CheckFailed, Failure, ToolError, invalid
from wakewhen.model.limits import MB
from wakewhen.sandbox.javascript.runtime import run
from wakewhen.sandbox.javascript.source import compiled
from wakewhen.sandbox.limited_process import LimitedProcess, allow_cpu
from wakewhen.sandbox.messages import (
    Done,
    Ended,
    Execute,
    FromWorker,
    JobFailed,
    Log,
    Refused,
    ToolCall,
    ToWorker,
    UtcOffset,
    Validate,
)

MEMORY_BYTES = 256 * MB
GROWTH_BYTES = limits.SCRIPT_MEMORY_BYTES * 3 // 4
HANDOVER_CPU_SECONDS = 2.0


def main() -> None:
    process = LimitedProcess(MEMORY_BYTES, GROWTH_BYTES, imports_later=False)
    process.serve(lambda job, state: process.tell(_report(_ScriptHost(process), job, state)))


class _ScriptHost:
    """One job's connection to the parent, and its CPU limit."""

    def __init__(self, process: LimitedProcess) -> None:
        self._process = process
        self._cpu_until = time.thread_time() + limits.SCRIPT_CPU_SECONDS
        allow_cpu(limits.SCRIPT_CPU_SECONDS)

    def log(self, line: str) -> None:
        self._process.tell(Log(line))

    @contextmanager
    def calling(self, app: str, tool: str, arguments: bytes) -> Iterator[bytes]:
        # The timer's own remainder is rounded up to a tick, which twenty calls would add up.
        left = self._cpu_until - time.thread_time()
        if left <= 0:
            signal.raise_signal(signal.SIGPROF)
        allow_cpu(HANDOVER_CPU_SECONDS)
        try:
            answer, result = self._process.ask(ToolCall(app, tool), arguments)
            if answer.error is not None:
                raise ToolError(answer.error)
            yield result
        finally:
            self._cpu_until = time.thread_time() + left
            allow_cpu(left)

    def utc_offset(self, zone: str, time: float) -> int | None:
        seconds = self._process.ask(UtcOffset(zone, time))[1]
        return int(seconds) if seconds else None

    def has_grown(self) -> bool:
        return self._process.has_grown()

    def abort(self, failure: Failure) -> NoReturn:
        self._process.tell(JobFailed(failure))
        os._exit(0)


def _report(host: _ScriptHost, job: ToWorker, state: bytes) -> FromWorker:
    match job:
        case Execute(script, emits):
            try:
                return Ended(*run(script, state, emits, host))
            except CheckFailed as failed:
                return JobFailed(failed.failure)
        case Validate(str(script)):
            try:
                compiled(script)
            except CheckFailed as failed:
                refusal = invalid("script", failed.failure.message)
                return Refused(refusal.message, refusal.field)
            return Done()
    raise TypeError(type(job))
