"""Starts one worker process, talks to it under a deadline, and ends it."""

import contextlib
import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

from wakewhen.model.limits import MB
from wakewhen.sandbox.messages import FromWorker, ProtocolError, Ready, ToWorker, head, read_from_worker

START_SECONDS = 60
# Imports make many objects and no garbage, so the garbage collector is off until LimitedProcess turns it on.
BOOT = "import gc, sys; gc.disable(); sys.path[:] = sys.argv[2:]; __import__(sys.argv[1], fromlist=['main']).main()"
# The interpreter may not start without these, as on Lambda. Nothing else is inherited.
INHERITED = ("LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "PYTHONHOME")
# Left to itself, glibc hands the heap back after each job and faults it in again for the next.
ENVIRONMENT = {"TZ": "UTC0", "MALLOC_MMAP_THRESHOLD_": str(4 * MB), "MALLOC_TRIM_THRESHOLD_": str(64 * MB)}


class WorkerDied(Exception):
    def __init__(self, status: int) -> None:
        super().__init__(f"the worker ended with status {status}")
        self.out_of_cpu = status == -signal.SIGPROF
        self.crashed = -status in (signal.SIGSEGV, signal.SIGBUS, signal.SIGABRT)


class WorkerTimeout(Exception):
    """Not a TimeoutError, which a callback may raise for reasons of its own."""


class Worker:
    """One thread uses it at a time, though any may `kill` it. A deadline that passes raises WorkerTimeout."""

    def __init__(self, program: str) -> None:
        self._program = program
        self._process: subprocess.Popen[bytes] | None = None
        self._killed = False
        self.ready_at: float | None = None

    @property
    def started(self) -> bool:
        return self._process is not None

    def start(self) -> None:
        if self.started:
            return
        self._socket, theirs = socket.socketpair()
        with theirs:
            self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, MB)
            self._read = self._socket.makefile("rb")
            # The package's own folder is named too, as an editable install may be found by a hook instead of a path.
            paths = dict.fromkeys([*filter(os.path.isabs, sys.path), str(Path(__file__).parents[2])])
            self._process = subprocess.Popen(
                [sys.executable, "-S", "-P", "-X", "utf8", "-c", BOOT, self._program, *paths],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                cwd="/",
                env=ENVIRONMENT | {name: os.environ[name] for name in INHERITED if name in os.environ},
                start_new_session=True,
            )
        if self._killed:
            self.kill()

    def begin(self, job: ToWorker, payload: bytes, seconds: float) -> tuple[FromWorker, bytes]:
        """Send a job and return the first reply, within `seconds` of the process being ready.

        A process may have retired or been killed while it was idle. Until it has replied, the job has had no effect,
        so it goes to a new process, unless the job itself is to blame.
        """
        try:
            return self._begin(job, payload, seconds)
        except WorkerDied as death:
            if death.out_of_cpu or death.crashed or self._killed:
                raise
        return self._begin(job, payload, seconds)

    def _begin(self, job: ToWorker, payload: bytes, seconds: float) -> tuple[FromWorker, bytes]:
        if self.ready_at is None:
            self.start()
            if not isinstance(self.receive(time.monotonic() + START_SECONDS)[0], Ready):
                raise ProtocolError("it replied before it was ready")
            self.ready_at = time.monotonic()
        return self.ask(job, payload, time.monotonic() + seconds)

    def ask(self, order: ToWorker, payload: bytes, deadline: float) -> tuple[FromWorker, bytes]:
        start = head(order, payload)
        self._allow_until(deadline)
        # That the process has died, or the deadline has passed, shows when its reply is read.
        with contextlib.suppress(ConnectionError, TimeoutError):
            sent = self._socket.sendmsg([start, payload])
            for rest in (start[sent:], memoryview(payload)[max(sent - len(start), 0) :]):
                if rest:
                    self._socket.sendall(rest)
        return self.receive(deadline)

    def receive(self, deadline: float) -> tuple[FromWorker, bytes]:
        self._allow_until(deadline)
        try:
            return read_from_worker(self._read.read)
        except TimeoutError:
            raise WorkerTimeout from None
        except (EOFError, ConnectionError):
            was_ready = self.ready_at is not None
            status = self.end()
            if status > 0 and not was_ready:
                raise RuntimeError(f"{self._program} could not start; its error is on standard error") from None
            raise WorkerDied(status) from None

    def _allow_until(self, deadline: float) -> None:
        seconds = deadline - time.monotonic()
        if seconds <= 0:
            raise WorkerTimeout
        self._socket.settimeout(seconds)

    def end(self) -> int:
        """End the process, if there is one, and return its status. The next job starts another."""
        process, self._process, self.ready_at = self._process, None, None
        if process is None:
            return 0
        self._read.close()
        self._socket.close()
        process.kill()
        return process.wait()

    def kill(self) -> None:
        """Fail the current job and every later one. The thread that has the worker still has to `end` it."""
        self._killed = True
        if process := self._process:
            process.kill()
