"""`wakewhen serve` in a process of its own, as a user runs it."""

import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import requests

COMMAND = [str(Path(sys.executable).with_name("wakewhen"))]
KEY = "wk_" + "5e" * 24
SETTINGS = {
    "WAKEWHEN_API_KEY": KEY,
    "WAKEWHEN_ALLOW_HOSTS": "127.0.0.1",
    "WAKEWHEN_MIN_INTERVAL_SECONDS": "0",
    "WAKEWHEN_MAX_WATCHES": "100000",
    "WAKEWHEN_MAX_MONITORS": "1000",
}


def eventually(look, seconds=30):
    """What `look` returns, as soon as that is true."""
    deadline = time.monotonic() + seconds
    while not (found := look()):
        assert time.monotonic() < deadline, f"still {found!r} after {seconds} s"
        time.sleep(0.03)
    return found


class Served:
    """Keeps its data in `folder`/data and its output in `folder`/serve.log. A setting of None is left unset."""

    def __init__(self, folder, command=COMMAND, **settings):
        self.data = Path(folder) / "data"
        self.log = Path(folder) / "serve.log"
        self.command = command
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("WAKEWHEN_")}
        merged = {**inherited, **SETTINGS, "WAKEWHEN_DATA_DIR": str(self.data), "WAKEWHEN_URL": self.url, **settings}
        self.env = {name: value for name, value in merged.items() if value is not None}
        self.key = self.env.get("WAKEWHEN_API_KEY")

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()

    def start(self):
        self.log.parent.mkdir(parents=True, exist_ok=True)
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                [*self.command, "serve", "--port", str(self.port)],
                env=self.env,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        eventually(self._is_up, 60)

    def _is_up(self):
        assert self.process.poll() is None, self.output()
        try:
            return self.call("GET", "/healthz").ok
        except requests.ConnectionError:
            return False

    def stop(self):
        """Ask it to stop, and return its exit code."""
        self.process.terminate()
        return self.process.wait(30)

    def kill(self):
        if self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def output(self):
        return self.log.read_text(errors="replace")

    def call(self, method, path, body=None, key=..., headers=None, **options):
        """A requests.Response. With `key=None`, no key is sent."""
        key = self.key if key is ... else key
        headers = {**({"Authorization": f"Bearer {key}"} if key else {}), **(headers or {})}
        with requests.Session() as session:
            session.trust_env = False
            return session.request(method, self.url + path, json=body, headers=headers, **{"timeout": 60, **options})

    def watch(self, url, *conditions, **fields):
        """Start a page watch, by default one for any change, and return the reply."""
        conditions = [{"id": f"c{n}", **each} for n, each in enumerate(conditions or [{"type": "content_changed"}])]
        body = {"url": url, "conditions": conditions, "intervalSeconds": 3600, "ttlSeconds": 7200, **fields}
        reply = self.call("POST", "/v1/watches", {"firePolicy": "every_change", **body})
        assert reply.status_code == 201, reply.text
        return reply.json()

    def events(self, started, after=0, timeout=0):
        return self.call("GET", f"/m/{started['monitor']}?after={after}&timeout={timeout}&format=json").json()["events"]
