"""What code that escaped into a worker could still do. Each attempt is aimed at this test's own files and socket."""

import socket
import subprocess
import sys

import landlockpy
import pytest

ATTEMPT = """
import os, socket, sys
from wakewhen.model.limits import MB
from wakewhen.sandbox.limited_process import LimitedProcess

secret, port = sys.argv[1], int(sys.argv[2])
LimitedProcess(768 * MB, MB, imports_later=True)
try:
    {}
except PermissionError:
    print("denied")
else:
    print("done")
"""


def landlock_version():
    try:
        return landlockpy.abi_version()
    except landlockpy.LandlockError:
        return 0


@pytest.mark.parametrize(
    ("needs", "code", "result"),
    [
        (0, "import lxml.etree, sqlite3, wakewhen.content.html", "done"),
        (1, "open(secret)", "denied"),
        (1, "os.listdir(os.path.dirname(secret))", "denied"),
        (1, "os.remove(secret)", "denied"),
        (1, "open(f'/proc/{os.getppid()}/status')", "denied"),
        (4, "socket.create_connection(('127.0.0.1', port))", "denied"),
        (6, "os.kill(os.getppid(), 0)", "denied"),
        (10, "socket.socket(type=socket.SOCK_DGRAM).connect(('127.0.0.1', port))", "denied"),
    ],
)
def test_a_worker_can_only_import(tmp_path, needs, code, result):
    if landlock_version() < needs:
        pytest.skip(f"needs version {needs} of Landlock")
    secret = tmp_path / "vault.key"
    secret.write_text("key")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        # The working folder is on sys.path, as it is under `python -m wakewhen`.
        command = [sys.executable, "-c", ATTEMPT.format(code), secret, str(listener.getsockname()[1])]
        assert subprocess.check_output(command, cwd=tmp_path, input="", text=True).strip() == result
