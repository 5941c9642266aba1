"""The local service as a background process: whether it runs, starting it once, and stopping it."""

import fcntl
import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from urllib.parse import urlsplit

import msgspec

from wakewhen.client import Unreachable
from wakewhen.platforms.local.folder import data_folder
from wakewhen.platforms.local.profile import DEFAULT_PORT, load_profile

LOG = "serve.log"
PID = "serve.pid"


def record_process(folder: Path) -> None:
    """Write this process's id to a file, and lock it until the process ends, so that a stale id is never trusted."""
    descriptor = os.open(folder / PID, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600)
    os.write(descriptor, b"%d\n" % os.getpid())
    fcntl.flock(descriptor, fcntl.LOCK_EX)


def uses_local_service() -> bool:
    """Whether commands go to the local service, because no other is configured."""
    return not (os.environ.get("WAKEWHEN_URL") or load_profile(data_folder(), "remote").url)


def is_served(folder: Path) -> bool:
    """Whether a service is running on this folder. The lock tells, since another program may have its port by now."""
    return is_locked(folder / PID)


def is_locked(path: Path) -> bool:
    try:
        with path.open() as lock:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except FileNotFoundError:
        return False
    except BlockingIOError:
        return True
    return False


def ensure_served(folder: Path) -> None:
    """Start the folder's service unless it is running, and return once it is up. Concurrent callers take turns."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with (folder / "start.lock").open("w") as turn:
        fcntl.flock(turn, fcntl.LOCK_EX)
        problem = None if is_served(folder) else _launch(folder.absolute())
        # Ours may have failed only because someone was starting the service by hand at that moment.
        if problem and not within(2, lambda: is_served(folder)):
            raise Unreachable(f"The local service did not start. {problem}")


def stop(folder: Path) -> bool:
    """Stop the folder's service, and return whether it was running."""
    if not is_served(folder):
        return False
    os.kill(int((folder / PID).read_bytes()), signal.SIGTERM)
    if not within(20, lambda: not is_served(folder)):
        raise ValueError(f"The service has not stopped. Its process id is in {folder / PID}.")
    return True


def within(seconds: float, holds: Callable[[], bool]) -> bool:
    """Wait up to `seconds` for a condition, and return whether it came true."""
    deadline = time.monotonic() + seconds
    while not holds():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.05)
    return True


def _port(folder: Path) -> int:
    """Return the port that was last used, so that wait addresses go on working, or 0 (any) if it is taken."""
    port = urlsplit(load_profile(folder, "local").url or "").port or DEFAULT_PORT
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError:
        return 0
    return port


def _launch(folder: Path) -> str | None:
    """Start the service in the background. Return what went wrong, or None."""
    serve = [sys.executable, "-P", "-m", "wakewhen", "serve", "--json", "--port", str(_port(folder))]
    (folder / LOG).touch(mode=0o600)
    # An MCP client may kill our whole process tree. The shell exits at once, which takes the service out of that tree.
    with (
        (folder / LOG).open("ab") as log,
        subprocess.Popen(
            ["/bin/sh", "-c", '"$@" &', "sh", *serve],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=log,
            cwd=folder,
            env={**os.environ, "WAKEWHEN_DATA_DIR": str(folder)},
            start_new_session=True,
        ) as shell,
    ):
        assert shell.stdout
        line = shell.stdout.readline()
    match msgspec.json.decode(line or b"{}"):
        case {"url": _}:
            return None
        case {"error": {"message": str(message)}}:
            return message
    return f"See {folder / LOG}."
