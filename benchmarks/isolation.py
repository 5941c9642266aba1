"""Moves the benchmark into a network namespace that has only loopback, so that nothing it starts can call out."""

import fcntl
import os
import shutil
import socket
import struct
import subprocess
import sys

UNSHARE = ["unshare", "--map-root-user", "--net"]
ENTERED = "WAKEWHEN_BENCH_ISOLATED"
SIOCSIFFLAGS, IFF_UP = 0x8914, 1


def enter() -> bool:
    """Runs the same command again inside one. False if this system does not allow that."""
    if ENTERED not in os.environ:
        if not shutil.which("unshare") or subprocess.run([*UNSHARE, "true"], capture_output=True).returncode:
            return False
        os.execvpe("unshare", [*UNSHARE, sys.executable, *sys.orig_argv[1:]], {**os.environ, ENTERED: "1"})
    with socket.socket() as handle:
        fcntl.ioctl(handle, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
    return True
