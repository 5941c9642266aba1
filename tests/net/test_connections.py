import logging
import socket
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import psutil
import pytest
import trustme

from tests.net.loopback import failure_of
from tests.site import Site
from wakewhen.net.http import connections
from wakewhen.net.http.web import RequestsWeb
from wakewhen.net.ports import Fetch

OK = b"HTTP/1.1 200 OK\r\n"
CHUNKED = OK + b"Transfer-Encoding: chunked\r\n\r\n"


def sends(start, again=b"", gap=0):
    """A handler that writes `start`, and then `again` for ever."""

    def handler(exchange):
        exchange.write(start)
        while again and exchange.pause(gap):
            exchange.write(again)

    return handler


BAD_SITES = {
    "silence": (lambda exchange: exchange.pause(), "timeout"),
    "dripping status line": (sends(b"HTTP/1.1 200 ", b"K", 0.02), "timeout"),
    "dripping header": (sends(OK + b"X-A: ", b"a", 0.02), "timeout"),
    "dripping body": (sends(OK + b"Content-Length: 9999\r\n\r\n", b"a", 0.02), "timeout"),
    "dripping chunks": (sends(CHUNKED, b"1\r\na\r\n", 0.02), "timeout"),
    "endless body": (sends(OK + b"\r\n", b"a" * 65536), "too_large"),
    "endless chunks": (sends(CHUNKED, b"10000\r\n" + b"a" * 65536 + b"\r\n"), "too_large"),
    "one endless chunk": (sends(CHUNKED + b"ffffffffffffffffff\r\n", b"a" * 65536), "too_large"),
    "endless trailers": (sends(CHUNKED + b"0\r\n", b"X-A: " + b"a" * 60000 + b"\r\n"), "too_large"),
    "endless headers": (sends(OK, b"X-A: a\r\n" * 100), "too_large"),
    "endless long headers": (sends(OK, b"X-A: " + b"a" * 60000 + b"\r\n"), "too_large"),
    "one endless header": (sends(OK + b"X-A: ", b"a" * 65536), "too_large"),
    "endless interim replies": (sends(b"", b"HTTP/1.1 100 Continue\r\n\r\n" * 100), "too_large"),
    "huge length": (sends(OK + b"Content-Length: 99999999999\r\n\r\n"), "too_large"),
    "short body": (sends(OK + b"Content-Length: 500\r\n\r\nprivate"), "incomplete"),
    "missing body": (sends(OK + b"Content-Length: 500\r\n\r\n"), "incomplete"),
    "short chunk": (sends(CHUNKED + b"ff\r\nprivate"), "incomplete"),
    "no last chunk": (sends(CHUNKED + b"7\r\nprivate\r\n"), "incomplete"),
    "bad chunk size": (sends(CHUNKED + b"private\r\n"), "incomplete"),
    "negative chunk size": (sends(CHUNKED + b"-5\r\nprivate\r\n"), "incomplete"),
    "short head": (sends(OK + b"X-A: private\r\n"), "incomplete"),
    "two lengths": (sends(OK + b"Content-Length: 1\r\nContent-Length: 2\r\n\r\nab"), "unreachable"),
    "not HTTP": (sends(b"private greeting\r\n"), "unreachable"),
    "no reply": (sends(b""), "unreachable"),
}


@pytest.mark.parametrize(("handler", "code"), BAD_SITES.values(), ids=BAD_SITES)
def test_a_bad_site_gets_its_named_failure_and_spoils_no_later_check(web, any_site, handler, code):
    url = any_site.handle("/?key=private", handler)
    failure = failure_of(web.fetch, Fetch(url, seconds=0.2 if code == "timeout" else 20))
    assert failure.code == code
    assert "private" not in failure.message
    assert web.fetch(Fetch(any_site.serve("/well", "well"))).body == b"well"


@pytest.mark.parametrize(
    "reply",
    [
        b"HTTP/1.0 200 OK\r\n\r\nwhole",
        b"HTTP/1.1 200 OK\nContent-Length: 5\n\nwhole",
        CHUNKED + b"2;a=b\r\nwh\r\n3\r\nole\r\n0\r\nX-A: a\r\n\r\n",
        b"HTTP/1.1 103 Early Hints\r\nLink: </a.css>\r\n\r\n" + OK + b"Content-Length: 5\r\n\r\nwhole",
    ],
)
def test_every_framing_is_read(web, any_site, reply):
    assert web.fetch(Fetch(any_site.handle("/", sends(reply)))).body == b"whole"


@pytest.mark.parametrize(("again", "gap"), [(b"a", 0.02), (b"a" * 65536, 0)], ids=["dripping", "flooding"])
def test_the_endless_body_of_a_redirect_or_an_error_is_not_waited_for(web, site, again, gap):
    site.handle("/error", sends(b"HTTP/1.1 500 Oops\r\n\r\n", again, gap))
    url = site.handle("/", sends(b"HTTP/1.1 302 Found\r\nLocation: /error\r\n\r\n", again, gap))
    assert web.fetch(Fetch(url, seconds=1)).status == 500


def test_redirects_share_one_deadline(web, site):
    url = site.handle("/", lambda exchange: exchange.pause(0.1) and exchange.reply("", 302, headers={"Location": "/"}))
    assert failure_of(web.fetch, Fetch(url, seconds=0.25)).code == "timeout"


def test_a_malformed_header_puts_no_url_in_the_log(web, site, caplog):
    caplog.set_level(logging.INFO)
    web.fetch(Fetch(site.handle("/?key=private", sends(OK + b"no colon here\r\n\r\n"))))
    assert "private" not in caplog.text


def test_a_tls_handshake_that_stalls_times_out(web):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        failure = failure_of(web.fetch, Fetch(f"https://127.0.0.1:{listener.getsockname()[1]}/", seconds=0.2))
    assert failure.code == "timeout"


@pytest.mark.parametrize(
    ("make_site", "reason"),
    [
        (lambda ca: Site(trustme.CA()), "issuer"),
        (lambda ca: Site(ca, ["other.example"]), "mismatch"),
        (lambda ca: Site(ca, not_after=datetime(2020, 1, 1, tzinfo=UTC)), "expired"),
    ],
)
def test_a_bad_certificate_is_unreachable_and_says_why(web, ca, make_site, reason):
    with make_site(ca) as site:
        failure = failure_of(web.fetch, Fetch(site.serve("/")))
    assert (failure.code, site.requests) == ("unreachable", [])
    assert "certificate" in failure.message
    assert reason in failure.message


def test_authorities_that_cannot_be_loaded_are_named(rule, ca, tmp_path):
    with Site(ca) as site:
        failure = failure_of(RequestsWeb(rule, str(tmp_path / "none")).fetch, Fetch(site.url()))
    assert "SSL_CERT_FILE" in failure.message


def test_one_connection_serves_pages_errors_redirects_and_304s(web, any_site):
    url = any_site.serve("/", "here", headers={"ETag": '"1"'})
    validators = web.fetch(Fetch(any_site.serve("/old", "Moved", 301, headers={"Location": "/"}))).validators
    requests = [Fetch(url, validators=validators), Fetch(url + "missing"), Fetch(any_site.serve("/empty")), Fetch(url)]
    assert [web.fetch(request).status for request in requests] == [304, 404, 200, 200]
    assert len(any_site.connections) == 1


def test_a_connection_closed_while_idle_is_replaced(web, any_site):
    request = Fetch(any_site.serve("/", "here"))
    web.fetch(request)
    any_site.hang_up()
    assert web.fetch(request).body == b"here"


@pytest.mark.parametrize("stray", [b"", b"the end of the last page\r\n"])
def test_a_connection_that_breaks_just_as_it_is_reused_is_replaced(web, any_site, stray):
    def hang_up_on_the_second(exchange):
        return exchange.write(stray) if len(any_site.requests) == 2 else exchange.reply("here")

    request = Fetch(any_site.handle("/", hang_up_on_the_second))
    assert [web.fetch(request).body for _ in range(2)] == [b"here", b"here"]


def test_a_connection_idle_for_long_is_not_trusted(web, site, monkeypatch):
    web.fetch(Fetch(site.url()))
    later = connections.time() + 600
    monkeypatch.setattr(connections, "time", lambda: later)
    web.fetch(Fetch(site.url()))
    assert len(site.connections) == 2


def test_many_threads_and_hosts_get_their_own_replies_and_leave_few_sockets_open(web, site, monkeypatch):
    monkeypatch.setattr(connections, "IDLE_CONNECTIONS", 8)
    site.handle("/", lambda exchange: exchange.reply(f"http://{exchange.headers['Host']}{exchange.path}"))
    urls = [site.url(f"/?{number}", f"host{number // 4}.example") for number in range(400)]
    with ThreadPoolExecutor(50) as pool:
        assert list(pool.map(lambda url: web.fetch(Fetch(url)).body.decode(), urls)) == urls
    ours = [each for each in psutil.Process().net_connections() if each.raddr and each.raddr.port == site.port]
    assert len(ours) <= 8
