import gzip
import ssl
import subprocess
import sys

import pytest

from tests.net.loopback import failure_of
from tests.site import Site
from wakewhen.content.page import Page
from wakewhen.net.http import web as web_module
from wakewhen.net.ports import Fetch


def redirect(site, path, location, status=302, **headers):
    return site.serve(path, "Moved", status, headers={"Location": location, **headers})


def test_a_page_comes_back_whole(web, any_site):
    url = any_site.serve("/a?b=c", "né" * 200_000, type="text/plain")
    assert web.fetch(Fetch(url + "#part")) == Page(url, 200, "text/plain", "né".encode() * 200_000, asked_url=url)
    (request,) = any_site.requests
    assert (request.method, request.path) == ("GET", "/a?b=c")
    assert request.headers["User-Agent"].startswith("wakewhen/")


@pytest.mark.parametrize("status", [204, 300, 302, 401, 404, 500])
def test_a_status_without_content_is_a_page_without_a_body(web, site, status):
    page = web.fetch(Fetch(site.serve("/", "" if status == 204 else "oops", status)))
    assert (page.status, page.body, page.validators) == (status, b"", None)


def test_a_callers_headers_replace_the_usual_ones_but_not_the_encodings(web, site):
    headers = {"user-agent": "mine", "X-City": "Łódź", "accept-encoding": "zstd"}
    web.fetch(Fetch(site.url(), headers))
    sent = site.requests[0].headers
    assert (sent.get_all("User-Agent"), sent.get_all("Accept-Encoding")) == (["mine"], ["gzip, deflate, br"])
    assert sent["X-City"].encode("latin-1").decode() == "Łódź"


def test_a_header_cannot_start_another(web, site):
    failure = failure_of(web.fetch, Fetch(site.url(), {"X-A": "private\r\nX-B: b"}))
    assert "private" not in failure.message
    assert site.requests == []


def test_proxies_and_netrc_play_no_part(web, site, other_site, monkeypatch, tmp_path):
    (tmp_path / "netrc").write_text("default login me password mine")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    monkeypatch.setenv("http_proxy", other_site.url())
    monkeypatch.setenv("no_proxy", "")
    web.fetch(Fetch(site.url()))
    assert (site.requests[0].headers["Authorization"], other_site.requests) == (None, [])


def test_a_url_beyond_ascii_is_encoded(web, site):
    web.fetch(Fetch(site.url("/価格 x?q=é", "Bücher.example")))
    assert site.requests[0].path == "/%E4%BE%A1%E6%A0%BC%20x?q=%C3%A9"
    assert site.requests[0].headers["Host"] == f"xn--bcher-kva.example:{site.port}"


@pytest.mark.parametrize(
    ("location", "path"),
    [
        (b"next", "/a/next"),
        (b"../up?x=1#part", "/up?x=1"),
        (b"?page=2", "/a/start?page=2"),
        (b"/a b", "/a%20b"),
        ("/café".encode(), "/caf%C3%A9"),
        ("/Åà".encode(), "/%C3%85%C3%A0"),
        (b"/twice\r\nLocation: /twice", "/twice"),
        (b"/caf\xe9", "/caf%E9"),
        (b"/caf%C3%A9%2F", "/caf%C3%A9%2F"),
    ],
)
def test_a_location_is_read_as_a_browser_reads_it(web, site, location, path):
    url = site.handle("/a/start", lambda to: to.write(b"HTTP/1.1 301 Moved\r\nLocation: %s\r\n\r\n" % location))
    final = site.serve(path, "there")
    assert web.fetch(Fetch(url)).url == final


def test_a_login_in_a_location_is_dropped(web, site):
    final = site.serve("/end")
    assert web.fetch(Fetch(redirect(site, "/", final.replace("//", "//me:mine@")))).url == final
    assert site.requests[1].headers["Authorization"] is None


@pytest.mark.parametrize("location", ["file:///x", "ftp://a.example/", "javascript:x", "http://[", "http://a:0x/"])
def test_a_redirect_out_of_http_is_forbidden(web, site, location):
    assert failure_of(web.fetch, Fetch(redirect(site, "/", location))).code == "url_forbidden"


def test_five_redirects_are_followed_and_no_more(web, site):
    for hop, status in enumerate([301, 302, 303, 307, 308, 302]):
        redirect(site, f"/{hop}", f"/{hop + 1}", status)
    site.serve("/6", "there")
    assert web.fetch(Fetch(site.url("/1"))).body == b"there"
    assert failure_of(web.fetch, Fetch(site.url("/0"))).code == "too_many_redirects"


def test_a_callers_headers_stay_with_their_origin(web, site, other_site):
    redirect(site, "/b", other_site.serve("/c"))
    web.fetch(Fetch(redirect(site, "/a", "/b"), {"X-Team": "blue"}))
    assert [request.headers["X-Team"] for request in site.requests + other_site.requests] == ["blue", "blue", None]


def test_cookies_last_one_check_and_stay_with_their_host(web, site):
    redirect(site, "/a", "/b", **{"Set-Cookie": "consent=sì"})
    redirect(site, "/b", site.url("/c", "b.example"))
    for _ in range(2):
        web.fetch(Fetch(site.url("/a", "a.example")))
    assert [request.headers["Cookie"] for request in site.requests] == [None, "consent=sÃ¬", None] * 2


@pytest.mark.parametrize("status", [200, 307, 410, 429])
def test_a_post_is_sent_once_and_any_status_comes_back(web, any_site, status):
    url = any_site.serve("/hook", "x" * 5000, status, headers={"Location": "/elsewhere", "Retry-After": "9"})
    reply = web.send(url, {"Content-Type": "application/json"}, b"{}")
    assert (reply.status, reply.retry_after, reply.body) == (status, 9, b"x" * 4096)
    (request,) = any_site.requests
    assert (request.method, request.headers["Content-Type"], request.body) == ("POST", "application/json", b"{}")


def test_a_receiver_that_hangs_times_out(web, site, monkeypatch):
    monkeypatch.setattr(web_module, "WEBHOOK_SECONDS", 0.1)
    url = site.handle("/hook", lambda exchange: exchange.pause())
    assert failure_of(web.send, url, {}, b"{}").code == "timeout"


def test_a_receivers_endless_reply_is_not_read(web, site):
    def flood(exchange):
        exchange.write(b"HTTP/1.1 200 OK\r\n\r\n")
        while exchange.pause(0):
            exchange.write(b"x" * 65536)

    web.send(site.handle("/hook", flood), {}, b"{}")
    assert len(site.requests) == 1


def test_nothing_heavy_is_imported_until_it_is_needed():
    heavy = {"mcp", "pydantic", "httpx2", "anyio", "re2", "standardwebhooks"}
    code = f"import sys, wakewhen.net.http.web, wakewhen.net.mcp.apps; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


@pytest.mark.parametrize("path", ["/?ids[]=1&ids[]=2", "/a[1]|b?q={a}|^", "/%7Eme/%c3%a9?a=%5b%5D&b=%41", "/?q=100%"])
def test_a_path_and_query_are_sent_as_written(web, site, path):
    web.fetch(Fetch(site.url(path)))
    web.fetch(Fetch(redirect(site, "/moved", path)))
    assert [request.path for request in site.requests] == [path, "/moved", path]


def test_dot_segments_are_resolved_before_sending(web, site):
    web.fetch(Fetch(site.url("/a/../b?ids[]=1")))
    assert site.requests[0].path == "/b?ids[]=1"


@pytest.mark.parametrize("status", [301, 302, 303, 307, 308])
def test_a_body_is_sent_and_follows_only_a_307_or_308(web, site, status):
    site.serve("/new", "answer")
    url = redirect(site, "/old", "/new", status)
    assert web.fetch(Fetch(url, {"Content-Type": "application/json"}, method="POST", body=b"{}")).body == b"answer"
    post, get = ("POST", "application/json", b"{}"), ("GET", None, b"")
    sent = [(request.method, request.headers["Content-Type"], request.body) for request in site.requests]
    assert sent == [post, post if status >= 307 else get]


@pytest.mark.parametrize("content_range", ["bytes 0-3/900", "bytes 1-4/5", "bytes 0-3/*", None])
def test_a_part_of_a_page_is_not_the_page(web, site, content_range):
    url = site.serve("/", "part", 206, headers={"Content-Range": content_range})
    assert failure_of(web.fetch, Fetch(url)).code == "incomplete"
    assert web.fetch(Fetch(url, {"Range": "bytes=0-3"})).body == b"part"


def test_a_206_that_holds_everything_is_the_page(web, site):
    assert web.fetch(Fetch(site.serve("/", "all", 206, headers={"Content-Range": "bytes 0-2/3"}))).body == b"all"


@pytest.mark.parametrize("line", [b"X Frame: deny", b"no colon\r\n folded", b": x", b"N\xe9: x", b"A : b", b"A: b\rc"])
def test_a_malformed_header_hides_none_of_the_others(web, site, line):
    body = gzip.compress(b"Sold out")
    head = b"HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\n%s\r\nContent-Encoding: gzip\r\n" % line
    chunks = b"Transfer-Encoding: chunked\r\n\r\n%x\r\n%s\r\n0\r\n\r\n" % (len(body), body)
    page = web.fetch(Fetch(site.handle("/", lambda exchange: exchange.write(head + chunks))))
    assert (page.content_type, page.body) == ("text/plain", b"Sold out")


def test_a_tls_failure_gives_openssls_reason(web, ca):
    with Site(ca) as site:
        site.context.sni_callback = lambda *_: ssl.ALERT_DESCRIPTION_UNRECOGNIZED_NAME
        assert "UNRECOGNIZED_NAME" in failure_of(web.fetch, Fetch(site.url("/", "localhost"))).message


def test_a_meta_refresh_is_followed_as_a_redirect(web, site, other_site):
    page = web.fetch(Fetch(site.url("/old"), {"X-Team": "blue"}, forwarded_to=other_site.url("/é")))
    assert (page.asked_url, page.url) == (site.url("/old"), other_site.url("/%C3%A9"))
    assert (site.requests, other_site.requests[0].headers["X-Team"]) == ([], None)


def test_a_header_may_go_on_over_several_lines_and_be_named_in_any_case(web, site):
    reply = b"HTTP/1.1 200 OK\r\nCONTENT-type: text/plain;\r\n\t charset=koi8-r\r\ncontent-LENGTH: 2\r\n\r\nOK"
    page = web.fetch(Fetch(site.handle("/", lambda exchange: exchange.write(reply))))
    assert (page.content_type, page.body) == ("text/plain; charset=koi8-r", b"OK")
