"""Gets a connection to a browser: starts Lightpanda or Chromium, confined, or dials a remote one."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from time import monotonic
from typing import IO, NamedTuple
from urllib.parse import urlsplit

import requests
from websockets.exceptions import WebSocketException
from websockets.sync.client import ClientConnection, connect

from wakewhen.model.errors import CheckFailed
from wakewhen.model.limits import KB, MB
from wakewhen.net.browser.cdp import MESSAGE_BYTES, Pipes, Transport, is_readable
from wakewhen.sandbox.confinement import SYSTEM_LIBRARIES, confine

CPU_SECONDS = 10
MEMORY_BYTES = 2048 * MB
HEAP_MB = 512
NO_PROXY_THERE = "http://127.0.0.1:0"
"""Nothing can listen on port 0. With this proxy, a browser neither dials nor resolves what it was not given."""

_EXIT_SECONDS = 2
# Each browser ends when its standard input closes, so none outlives a server that is killed.
_END_WITH_INPUT = '"$@" & exec >&-; read _; kill -9 $!; wait'
_CDP_ON_PIPES = 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null'
_PROGRAMS = ("/bin", "/usr/bin", *SYSTEM_LIBRARIES, "/dev/urandom", "/usr/share/zoneinfo")
_CHROMIUM_READS = ("/proc", "/sys", "/usr/share", "/etc/fonts", "/var/cache/fontconfig", "/etc/chromium.d")
_CHROMIUM_FLAGS = (
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-extensions",
    "--disable-crash-reporter",
    "--disable-dev-shm-usage",
    "--no-startup-window",
    "--remote-debugging-pipe",
    f"--proxy-server={NO_PROXY_THERE}",
    "--proxy-bypass-list=<-loopback>",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    f"--js-flags=--max-old-space-size={HEAP_MB}",
)


class _Process(NamedTuple):
    input: IO[bytes]
    output: IO[bytes]


def connection_to(name: str, deadline: float) -> AbstractContextManager[Transport]:
    """`name` is a CDP endpoint, or a program's name or path. Raises CheckFailed (`browser_unavailable`)."""
    if "://" in name:
        return _remote(name, deadline)
    if (program := shutil.which(name)) is None:
        raise CheckFailed("browser_unavailable", f"WAKEWHEN_BROWSER names {name}, but there is no such program.")
    start = _lightpanda if "lightpanda" in os.path.basename(program) else _chromium
    return start(os.path.abspath(program), deadline)


@contextmanager
def _lightpanda(program: str, deadline: float) -> Iterator[Transport]:
    with tempfile.TemporaryDirectory(prefix="wakewhen-") as folder, socket.socket(socket.AF_UNIX) as link:
        address = f"{folder}/cdp"
        command = [
            *(program, "serve", "--unix-socket", address, "--log-level", "fatal"),
            *("--cdp-max-message-size", str(MESSAGE_BYTES), "--v8-max-heap-mb", str(HEAP_MB)),
            *("--http-proxy", NO_PROXY_THERE, "--block-cidrs", "0.0.0.0/0", "--block-cidrs", "::/0"),
        ]
        with _running(_END_WITH_INPUT, command, folder, [program], []) as process:
            while link.connect_ex(address):
                if is_readable(process.output, 0.003) or monotonic() > deadline:
                    raise _did_not_start(folder)
            with _websocket("ws://localhost/", deadline, link) as transport:
                yield transport


@contextmanager
def _chromium(program: str, deadline: float) -> Iterator[Transport]:
    with tempfile.TemporaryDirectory(prefix="wakewhen-", ignore_cleanup_errors=True) as folder:
        # Chromium's own sandbox is set up by writing to /proc/self, and does not work for root.
        flags, writable = (["--no-sandbox"], []) if os.geteuid() == 0 else ([], ["/proc"])
        command = [program, *_CHROMIUM_FLAGS, *flags, f"--user-data-dir={folder}/profile"]
        installation = os.path.dirname(os.path.realpath(program))
        with _running(_CDP_ON_PIPES, command, folder, [installation, *_CHROMIUM_READS], writable) as process:
            pipes = Pipes(*process)
            try:
                pipes.send(b'{"id": 0, "method": "Browser.getVersion"}', text=True)
                pipes.recv(deadline - monotonic(), False)
            except OSError:
                raise _did_not_start(folder) from None
            yield pipes


@contextmanager
def _remote(endpoint: str, deadline: float) -> Iterator[Transport]:
    """The operator has named the endpoint, so the address rule does not apply. It may hold a token."""
    try:
        if (parts := urlsplit(endpoint)).scheme in ("http", "https"):
            listing = parts._replace(path=f"{parts.path.rstrip('/')}/json/version").geturl()
            endpoint = requests.get(listing, timeout=deadline - monotonic()).json()["webSocketDebuggerUrl"]
        connection = _websocket(endpoint, deadline)
    except (OSError, ValueError, LookupError, TypeError, WebSocketException) as error:
        message = f"The browser at WAKEWHEN_BROWSER could not be reached ({type(error).__name__}). Tell the operator."
        raise CheckFailed("browser_unavailable", message) from None
    with connection as transport:
        yield transport


def _websocket(url: str, deadline: float, link: socket.socket | None = None) -> ClientConnection:
    return connect(
        url,
        sock=link,
        unix=link is not None,
        compression=None,
        open_timeout=deadline - monotonic(),
        close_timeout=0,
        ping_interval=None,
        max_size=MESSAGE_BYTES,
    )


@contextmanager
def _running(
    script: str, command: Sequence[str], folder: str, readable: Sequence[str], writable: Sequence[str]
) -> Iterator[_Process]:
    """Run a command through a line of shell, with limits, no network, and `folder` as its only place to write."""
    limits = f"ulimit -c 0; ulimit -t {CPU_SECONDS}; ulimit -d {MEMORY_BYTES // KB}"
    environment = {"HOME": folder, "TMPDIR": folder, "PATH": os.defpath, "TZ": "UTC", "LANG": "en_US.UTF-8"}

    def start() -> subprocess.Popen[bytes]:
        confine([*_PROGRAMS, *readable], [folder, os.devnull, *writable])
        with Path(folder, "errors").open("wb") as errors:
            return subprocess.Popen(
                ["/bin/sh", "-c", f"{limits}; {script}", "sh", *command],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
                cwd=folder,
                env=environment | {"LIGHTPANDA_DISABLE_TELEMETRY": "true"},
                start_new_session=True,
            )

    # Confinement cannot be undone, so it is applied to a thread that does nothing else.
    with ThreadPoolExecutor(1) as thread:
        process = thread.submit(start).result()
    assert process.stdin is not None
    assert process.stdout is not None
    try:
        yield _Process(process.stdin, process.stdout)
    finally:
        last_resort = threading.Timer(_EXIT_SECONDS, _kill_group, [process.pid])
        last_resort.start()
        with suppress(BrokenPipeError):
            process.stdin.close()
        process.stdout.close()
        process.wait()
        last_resort.cancel()
        _kill_group(process.pid)


def _kill_group(leader: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, signal.SIGKILL)


def _did_not_start(folder: str) -> CheckFailed:
    """No page has been opened yet, so the browser's output quotes none."""
    lines = Path(folder, "errors").read_text(errors="replace").strip().splitlines() or ["no reply in time"]
    reason = next((line for line in lines if "FATAL" in line), lines[-1])
    return CheckFailed("browser_unavailable", f"The browser did not start: {reason[:300]}")
