"""`wakewhen serve` as a process: restarts, timers, many callers, and the commands that it prints."""

import json
import shutil
import socket
import stat
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import pytest
from standardwebhooks import Webhook

from tests.served import COMMAND, Served, eventually
from tests.site import Site


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    with Served(tmp_path_factory.mktemp("served")) as served:
        yield served


@pytest.fixture
def served(tmp_path):
    with Served(tmp_path) as served:
        yield served


def test_the_timer_wakes_a_waiter_past_a_hung_site_and_idle_waiters(shared, site):
    hung = [shared.watch(site.serve(f"/hung{n}", "fine"), intervalSeconds=1, ttlSeconds=20) for n in range(20)]
    with ExitStack() as exits:
        other = exits.enter_context(Site())
        watch = shared.watch(other.serve("/page", "one"), intervalSeconds=1, ttlSeconds=60)
        for n in range(300):
            idle = exits.enter_context(socket.create_connection(("127.0.0.1", shared.port)))
            idle.sendall(f"GET /m/{hung[n % 20]['monitor']} HTTP/1.1\r\nHost: x\r\n\r\n".encode())
        asked = set()
        for n in range(20):
            site.handle(f"/hung{n}", lambda exchange: (asked.add(exchange.path), exchange.pause()))
        eventually(lambda: len(asked) >= 6, 15)
        other.serve("/page", "two")
        assert shared.events(watch, timeout=15)[0]["data"]["matched"][0]["added"] == ["two"]


def test_a_waiter_learns_of_expiry(shared, site):
    watch = shared.watch(site.serve("/page", "one"), intervalSeconds=1, ttlSeconds=1)
    reply = shared.call("GET", f"/m/{watch['monitor']}?timeout=30")
    assert (reply.status_code, reply.text) == (410, "stopped: expired\n")


def test_callers_at_once_never_get_each_others_identity(shared):
    keys = {f"user{n}": shared.call("POST", "/v1/keys", {"user": f"user{n}"}).json()["key"] for n in range(8)}
    asked = list(keys) * 40
    with ThreadPoolExecutor(16) as pool:
        told = pool.map(lambda user: shared.call("GET", "/v1/whoami", key=keys[user]).json()["key"]["user"], asked)
    assert list(told) == asked


def test_a_second_server_on_the_same_data_is_refused(shared):
    second = subprocess.run([*COMMAND, "serve", "--port", "0"], env=shared.env, capture_output=True, text=True)
    assert (second.returncode != 0, "already serving" in second.stderr) == (True, True)


def test_its_files_are_private_and_a_given_key_is_written_nowhere(shared):
    assert stat.S_IMODE(shared.data.stat().st_mode) == 0o700
    for name in ("vault.key", "wakewhen.db", "local.json"):
        assert stat.S_IMODE((shared.data / name).stat().st_mode) == 0o600
    assert not [file for file in (shared.log, *shared.data.iterdir()) if shared.key.encode() in file.read_bytes()]


def test_a_stop_releases_waiters_and_a_restart_picks_watches_up(served, site):
    watch = served.watch(site.serve("/page", "one"), intervalSeconds=1)
    stream = served.call("GET", f"/m/{watch['monitor']}/stream", stream=True)
    assert served.stop() == 0
    assert stream.text == "next 0\n"
    site.serve("/page", "two")
    served.start()
    assert served.events(watch, timeout=20)[0]["data"]["matched"][0]["removed"] == ["one"]
    assert "Traceback" not in served.output()


def test_a_monitor_killed_in_mid_run_goes_on_straight_after_a_restart(served, site):
    script = f"emit(state.n = (state.n ?? 0) + 1); tools.web.get({{url: '{site.serve('/page', 'x')}'}})"
    monitor = served.call("POST", "/v1/monitors", {"name": "m", "script": script, "interval": 1, "ttl": 600}).json()
    entered = threading.Event()
    site.handle("/page", lambda exchange: (entered.set(), exchange.pause()))
    assert entered.wait(20)
    before = len(served.events(monitor))
    served.kill()
    site.serve("/page", "x")
    served.start()
    assert served.events(monitor, after=before, timeout=20)[0]["data"] == before + 1


def test_a_webhook_is_retried_across_a_restart_and_a_dead_one_delays_no_other(served, site):
    def hooked(path):
        body = {"name": "m", "script": "emit(1); stop('over')", "webhook": {"url": site.url(path)}}
        return served.call("POST", "/v1/monitors", body).json()

    def deliveries():
        return [request for request in site.requests if request.path == "/hook"]

    site.handle("/dead", lambda exchange: exchange.pause())
    site.handle("/hook", lambda exchange: exchange.reply("", 503 if len(deliveries()) < 3 else 200))
    hooked("/dead")
    monitor = hooked("/hook")
    eventually(deliveries, 8)
    served.kill()
    served.start()
    eventually(lambda: len(deliveries()) == 3)
    events = [Webhook(monitor["webhookSecret"]).verify(each.body, dict(each.headers)) for each in deliveries()]
    assert events == [events[0]] * 3
    assert events[0]["id"] == f"{monitor['ref']}:1"


class Dropping:
    """A proxy that cuts each of its first connections in the middle of the second event's line."""

    def __init__(self, port):
        self.target, self.drops = port, 2
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]
        threading.Thread(target=self.serve, daemon=True).start()

    def serve(self):
        with suppress(OSError):
            while True:
                with (
                    self.listener.accept()[0] as client,
                    socket.create_connection(("127.0.0.1", self.target)) as server,
                ):
                    server.sendall(client.recv(65536).replace(b"\r\n", b"\r\nConnection: close\r\n", 1))
                    reply = b"".join(iter(lambda: server.recv(65536), b""))
                    if self.drops:
                        self.drops -= 1
                        reply = reply[: reply.index(b'{"n"', reply.index(b'{"n"') + 1)]
                    client.sendall(reply)


@pytest.mark.parametrize(("tool", "shell"), [("curl", "sh"), ("curl", "bash"), ("wget", "sh")])
def test_a_printed_command_resumes_after_a_drop_with_nothing_lost_or_repeated(shared, tool, shell):
    if not shutil.which(tool):
        pytest.skip(f"{tool} is not installed")
    script = "for (const n of [1, 2, 3, 4]) emit({n, text: '$(exit) `x` \\\\n %s *'}); stop('over')"
    monitor = shared.call("POST", "/v1/monitors", {"name": "a b", "script": script}).json()
    proxy = Dropping(shared.port)
    command = monitor["wait"][tool].replace(f":{shared.port}/", f":{proxy.port}/")
    with proxy.listener:
        run = subprocess.run([shell, "-c", command], capture_output=True, text=True, timeout=60)
    lines = [f"{e['seq']} a b: {json.dumps(e['data'], separators=(',', ':'))}" for e in shared.events(monitor)]
    assert (run.stdout.splitlines(), run.returncode, proxy.drops) == ([*lines, "stopped: over"], 0, 0)

    shared.call("POST", f"/v1/watches/{monitor['ref']}/rotate")
    gone = subprocess.run([shell, "-c", monitor["wait"][tool]], capture_output=True, text=True, timeout=60)
    assert "404" in gone.stdout
