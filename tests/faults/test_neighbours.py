"""Bad sites and bad callers, all at once on one service, beside a watch that must not notice them."""

import gzip
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import psutil
import trustme

from tests.served import Served, eventually
from tests.site import Site
from wakewhen.model.limits import MB

HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n"


def repeating(start, piece, gap):
    def answer(exchange):
        exchange.write(start)
        while exchange.pause(gap):
            exchange.write(piece)

    return answer


def entities(definitions, text):
    return f'<?xml version="1.0"?><!DOCTYPE r [{definitions}]><r>{text}</r>'


def memory(served):
    process, total = psutil.Process(served.process.pid), 0
    for each in (process, *process.children(recursive=True)):
        with suppress(psutil.Error):
            total += each.memory_info().rss
    return total


def test_each_bad_site_gets_its_named_error_while_a_good_one_is_checked(served, site, tmp_path):
    (tmp_path / "private").write_text("private words")
    laughs = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    xml = {"type": "application/xml"}
    with Site(trustme.CA()) as untrusted, ThreadPoolExecutor(16) as pool:
        bad = {
            site.handle("/drip", repeating(HEAD + b"\r\n", b"x", 0.5)): {"timeout"},
            site.handle("/slow-headers", repeating(HEAD + b"X: ", b"x", 0.5)): {"timeout"},
            site.handle("/endless", repeating(HEAD + b"\r\n", b"x" * 65536, 0)): {"too_large"},
            site.handle("/headers", repeating(HEAD, b"X: y\r\n" * 100, 0)): {"too_large"},
            site.serve("/bomb", gzip.compress(b" " * 10 * MB) * 100, headers={"Content-Encoding": "gzip"}): {
                "too_large"
            },
            site.serve("/loop", status=302, headers={"Location": "/loop"}): {"too_many_redirects"},
            site.serve("/deep", "[" * 200_000 + "]" * 200_000, type="application/json"): {"too_complex"},
            site.serve("/nested", "<div>" * 400_000): {"too_complex"},
            site.serve("/laughs", entities(f'<!ENTITY e0 "ha">{laughs}', "&e9;"), **xml): {None, "unreadable"},
            site.serve("/file", entities(f'<!ENTITY f SYSTEM "file://{tmp_path}/private">', "a &f;"), **xml): {None},
            untrusted.serve("/"): {"unreachable"},
        }
        good = served.watch(site.serve("/good", "0"), intervalSeconds=1)
        starts = {url: pool.submit(served.watch, url) for url in bad}
        changes, peak = 0, 0
        while not all(start.done() for start in starts.values()):
            site.serve("/good", str(changes + 1))
            assert served.events(good, after=changes, timeout=15)
            changes, peak = changes + 1, max(peak, memory(served))

    for url, start in starts.items():
        report = start.result()["firstCheck"]
        assert (report["error"] or {}).get("code") in bad[url], (url, report)
        assert "private words" not in str(report)
    assert changes > 5
    assert peak < 1000 * MB
    served.call("DELETE", f"/v1/watches/{good['ref']}")


def test_an_endless_request_is_refused(served):
    def chunks():
        yield from (b"x" * 65536 for _ in range(20))

    for path in ("/v1/watches", "/v1/wait", "/mcp"):
        assert served.call("POST", path, data=chunks()).json()["error"]["code"] == "too_large"


def test_odd_bytes_in_a_request_are_no_server_error(served):
    lines = [b"GET /v1/watches?user=%ff%00 HTTP/1.1", b"GET /m/%00%ff HTTP/1.1", b"GET /v1/watches/%ed%a0%80 HTTP/1.1"]
    for line in lines:
        with socket.create_connection(("127.0.0.1", served.port)) as caller:
            caller.sendall(
                line + b"\r\nHost: x\r\nX-A: \xff\r\nAuthorization: Bearer " + served.key.encode() + b"\r\n\r\n"
            )
            assert caller.recv(12)[9:10] == b"4"


def test_waiters_that_vanish_leave_nothing_behind(tmp_path, site):
    with Served(tmp_path, WAKEWHEN_MAX_WAITERS_PER_WATCH="100") as served:
        path = f"/m/{served.watch(site.serve('/page', 'one'))['monitor']}"
        process = psutil.Process(served.process.pid)
        before = process.num_fds()
        with ExitStack() as waiters:
            for route in ("", "/stream") * 60:
                waiter = waiters.enter_context(socket.create_connection(("127.0.0.1", served.port)))
                waiter.sendall(f"GET {path}{route} HTTP/1.1\r\nHost: x\r\n\r\n".encode())
            eventually(lambda: served.call("GET", f"{path}?timeout=0.01").status_code == 429)
        eventually(lambda: served.call("GET", f"{path}?timeout=0.01").status_code == 204, 5)
        eventually(lambda: process.num_fds() <= before + 2, 5)
        assert "Traceback" not in served.output()
