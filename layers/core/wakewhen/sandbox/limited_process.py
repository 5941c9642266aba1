"""The inside of a worker process: its limits, its connection to the parent, and its loop."""

import contextlib
import gc
import os
import resource
import signal
import sys
from collections.abc import Callable
from typing import NoReturn

import msgspec

from wakewhen.model.collector import collect_rarely
from wakewhen.sandbox.confinement import SYSTEM_LIBRARIES, confine
from wakewhen.sandbox.messages import Answer, FromWorker, Ready, ToWorker, head, read_from_parent


def allow_cpu(seconds: float) -> None:
    """Have the kernel end the process after this much more CPU, even in native code. 0 lifts the limit."""
    signal.setitimer(signal.ITIMER_PROF, seconds)


def _code_folders() -> list[str]:
    """The folders that later imports read. Others on sys.path, such as the working folder, may hold private files."""
    return [
        os.path.dirname(os.path.dirname(__file__)),
        os.path.dirname(msgspec.__path__[0]),
        os.path.dirname(os.path.dirname(os.__file__)),
        *(path for path in sys.path if path.endswith(("site-packages", "dist-packages"))),
        *SYSTEM_LIBRARIES,
    ]


class LimitedProcess:
    """Limits and confines the process that creates it. Standard input is a socket to the parent."""

    def __init__(self, memory: int, growth: int, imports_later: bool) -> None:
        self._reader = os.fdopen(0, "rb")
        self._writer = os.fdopen(0, "wb", closefd=False)
        self._statm = os.open("/proc/self/statm", os.O_RDONLY) if sys.platform == "linux" else None
        self._large = self._size() + growth

        # What libraries and tracebacks print could quote a page.
        os.dup2(1, 2)
        sys.dont_write_bytecode = True
        signal.signal(signal.SIGPROF, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_SETMASK, [])
        for limit in (resource.RLIMIT_CORE, resource.RLIMIT_FSIZE, resource.RLIMIT_NPROC):
            resource.setrlimit(limit, (0, 0))
        confine(_code_folders() if imports_later else ())
        if not imports_later:
            resource.setrlimit(resource.RLIMIT_NOFILE, (0, 0))
        # This fails where the limit is lower already, and on macOS, which has no such limit.
        with contextlib.suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
        collect_rarely()

    def serve(self, work: Callable[[ToWorker, bytes], None]) -> NoReturn:
        """Work until the parent goes, or until a job leaves the process large: the parent then starts another."""
        self.tell(Ready())
        while True:
            work(*self._receive())
            allow_cpu(0)
            # The collector counts objects, and a few of them in a cycle can hold a whole parsed page.
            gc.collect(1)
            if self.has_grown():
                os._exit(0)

    def tell(self, report: FromWorker, payload: bytes = b"") -> None:
        frame = head(report, payload) + payload
        try:
            self._writer.write(frame)
            self._writer.flush()
        except OSError:
            os._exit(0)

    def ask(self, report: FromWorker, payload: bytes = b"") -> tuple[Answer, bytes]:
        self.tell(report, payload)
        answer, payload = self._receive()
        assert isinstance(answer, Answer)
        return answer, payload

    def has_grown(self) -> bool:
        return self._size() > self._large

    def _receive(self) -> tuple[ToWorker, bytes]:
        try:
            return read_from_parent(self._reader.read)
        except (EOFError, OSError):
            os._exit(0)

    def _size(self) -> int:
        # Linux's ru_maxrss starts at the parent's size, so it says nothing about a worker.
        if self._statm is None:
            return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        return int(os.pread(self._statm, 64, 0).split()[0]) * resource.getpagesize()
