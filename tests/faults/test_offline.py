"""A real service loses its network, inside a network namespace that has no way out."""

import subprocess
import sys
import threading
from http.server import ThreadingHTTPServer

import pytest

from tests.served import Served, eventually
from tests.site import Exchange, Site

IN_NAMESPACE = ["unshare", "--map-root-user", "--net"]
ADDRESS = "192.0.2.1"


def ip(*arguments):
    subprocess.run(["ip", *arguments], check=True)


def lose_the_network(folder):
    ip("link", "set", "lo", "up")
    ip("address", "add", ADDRESS, "dev", "lo")
    server = ThreadingHTTPServer((ADDRESS, 0), Exchange)
    server.site = site = Site()
    site.serve("/", "up", headers={"Connection": "close"})
    threading.Thread(target=server.serve_forever, daemon=True).start()

    with Served(folder, WAKEWHEN_ALLOW_HOSTS=ADDRESS) as served:
        down = {"type": "status", "op": "ne", "value": 200}
        watch = served.watch(f"http://{ADDRESS}:{server.server_port}/", down, intervalSeconds=1)

        def error():
            return served.call("GET", f"/v1/watches/{watch['ref']}").json()["lastError"]

        ip("address", "delete", f"{ADDRESS}/32", "dev", "lo")
        assert eventually(error, 40)["code"] == "offline"
        assert served.call("GET", f"/m/{watch['monitor']}?timeout=4").status_code == 204

        site.serve("/", "down", 500)
        ip("address", "add", ADDRESS, "dev", "lo")
        (event,) = served.events(watch, timeout=20)
        assert event["kind"] == "poll.triggered"
        assert "500" in str(event["data"])


def test_being_offline_wakes_nobody_and_checks_resume(tmp_path):
    if subprocess.run(f"{' '.join(IN_NAMESPACE)} ip link", shell=True, capture_output=True).returncode:
        pytest.skip("needs unshare, ip and user namespaces")
    code = f"from tests.faults.test_offline import lose_the_network; lose_the_network({str(tmp_path)!r})"
    subprocess.run([*IN_NAMESPACE, sys.executable, "-c", code], check=True)
