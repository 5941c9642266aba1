import gzip
import json
import logging
import threading
from concurrent.futures import ThreadPoolExecutor

import mcp_types as types
import pytest

from tests.app_server import TOOLS, AppServer
from tests.net.loopback import Network, failure_of
from tests.site import Site
from wakewhen.model.limits import MB, TOOL_RESULT_BYTES
from wakewhen.net.addresses import AddressRule
from wakewhen.net.mcp.apps import McpApps
from wakewhen.net.ports import Secret

KINDS = {
    "stateless": {},
    "stateless with SSE": {"sse": True},
    "sessions with SSE": {"sessions": True},
    "sessions with JSON": {"sessions": True, "sse": False},
}
SSE = b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n\r\n"


@pytest.fixture(scope="module", params=KINDS.values(), ids=KINDS)
def running_app(request):
    with AppServer(page_size=3, **request.param) as app:
        yield app


@pytest.fixture
def app(running_app):
    running_app.calls, running_app.requests, running_app.refuse_with = [], [], None
    return running_app


@pytest.fixture
def apps(rule, ca_file):
    apps = McpApps(rule, ca_file)
    yield apps
    apps.close()


def call(apps, url, tool="read", arguments=None, secret=None, seconds=20):
    with apps.connect(url, secret, seconds) as session:
        return json.loads(session.call(tool, arguments or {}))


def bearer(prefix):
    return Secret(prefix, "Authorization", "Bearer s3/cr3t", ("s3/cr3t",))


def reply_to(exchange, result):
    return json.dumps({"jsonrpc": "2.0", "id": json.loads(exchange.body)["id"], "result": result})


def hand_made(site, answer, path="/mcp"):
    """A server of the handshake era that leaves all else to `answer`, for replies that the SDK would never send."""

    def handler(exchange):
        method = json.loads(exchange.body or "{}").get("method")
        if method == "initialize":
            hello = {"protocolVersion": "2025-03-26", "capabilities": {}, "serverInfo": {"name": "a", "version": "1"}}
            exchange.reply(reply_to(exchange, hello), type="application/json")
        elif method in ("server/discover", "notifications/initialized"):
            exchange.reply("", 400 if method == "server/discover" else 202)
        else:
            answer(exchange)

    return site.handle(path, handler)


def says(text):
    return {"content": [{"type": "text", "text": text}]}


def test_tools_are_listed_across_pages(apps, app):
    with apps.connect(app.url, None, 20) as session:
        tools = session.tools()
    assert {tool.name: tool.description for tool in tools} == TOOLS
    assert [tool.name for tool in tools if not tool.read_only] == ["write"]
    assert tools[0].input_schema == {"type": "object"}


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ({"id": 2**70, "none": None, "é": [1.5]}, {"id": 2**70, "none": None, "é": [1.5]}),
        ({}, {}),
        ([1, 2], [1, 2]),
        (" 42\n", 42),
        ("plain\u2028words", "plain\u2028words"),
        ("NaN", "NaN"),
        ('{"a": 1} and more', '{"a": 1} and more'),
        ('"half \\ud83d"', "half \ufffd"),
        (types.CallToolResult(content=[types.TextContent(text="a"), types.TextContent(text="b")]), "a\nb"),
        (types.CallToolResult(content=[types.TextContent(text="a")], structured_content={"b": 1}), {"b": 1}),
        (types.CallToolResult(content=[]), ""),
    ],
)
def test_a_result_is_its_structured_content_else_its_text(apps, app, value, expected):
    app.value = value
    assert call(apps, app.url) == expected


def test_a_known_app_is_called_without_probing_or_listing(apps, app):
    call(apps, app.url)
    app.requests.clear()
    assert call(apps, app.url, "echo", {"a": None}) == {"a": None}
    handshake = ["initialize", "notifications/initialized", "tools/call", "DELETE"]
    assert app.requests == (["tools/call"] if app.modern else handshake)


def test_an_app_that_changes_era_is_probed_again(apps):
    with AppServer() as app:
        call(apps, app.url)
        app.modern = False
        failure_of(call, apps, app.url)
        assert call(apps, app.url) == {}


@pytest.mark.parametrize(
    ("tool", "message", "code"),
    [
        ("fail", "No such repository.", "script_error"),
        ("fail", "Unknown field rate_limit", "script_error"),
        ("missing", "Unknown tool: missing", "script_error"),
        ("limited", "API rate limit exceeded. Try again later.", "rate_limited"),
        ("fail", "429 Too Many Requests", "rate_limited"),
        ("fail", '{"error":"ratelimited"}', "rate_limited"),
    ],
)
def test_an_error_gives_the_apps_reason_and_the_session_goes_on(apps, app, tool, message, code):
    with apps.connect(app.url, None, 20) as session:
        failure = failure_of(session.call, tool, {"message": message})
        assert (failure.code, failure.message) == (code, message)
        assert session.call("echo", {"about": "a rate limit"}) == b'{"about":"a rate limit"}'


@pytest.mark.parametrize(("status", "code"), [(429, "rate_limited"), (401, "sign_in_required"), (500, "http_status")])
def test_an_http_refusal_is_named_in_a_call_and_in_the_handshake(apps, app, status, code):
    with apps.connect(app.url, None, 20) as session:
        app.refuse_with = (status, {"Retry-After": "7"})
        failures = [failure_of(session.call, "read", {})]
    for failure in [*failures, failure_of(call, apps, app.url)]:
        assert (failure.code, failure.retry_after) == (code, 7 if status == 429 else None)
        assert str(status) in failure.message


def test_a_result_over_the_limit_is_refused_and_the_session_goes_on(apps, app):
    with apps.connect(app.url, None, 20) as session:
        app.value = "x" * (TOOL_RESULT_BYTES + 1)
        assert failure_of(session.call, "read", {}).code == "too_large"
        app.value = "x" * (3 * MB)
        assert [len(session.call("read", {})) for _ in range(2)] == [3 * MB + 2] * 2


def test_a_tool_that_hangs_ends_with_the_session(apps, app):
    with apps.connect(app.url, None, 0.5) as session:
        assert failure_of(session.call, "slow", {}).code == "timeout"
        assert failure_of(session.call, "read", {}).code == "timeout"


def test_the_credential_is_sent_and_blanked(apps, app, caplog):
    caplog.set_level(logging.INFO)
    secret = bearer(app.url)
    assert call(apps, app.url + "?key=private", "whoami", secret=secret) == {"authorization": "[redacted]"}
    assert app.calls[0].authorization == "Bearer s3/cr3t"
    assert failure_of(call, apps, app.url, "fail", {"message": "Bad s3/cr3t"}, secret).message == "Bad [redacted]"
    assert [
        record.name for record in caplog.records if "private" in record.message and "uvicorn" not in record.name
    ] == []


def test_sessions_at_once_keep_their_own_results(apps, app):
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda n: call(apps, app.url, "echo", {"n": n})["n"], range(16))) == list(range(16))


def test_a_ping_in_the_middle_of_a_call_is_answered(apps):
    with AppServer(sessions=True) as app:
        assert call(apps, app.url, "ping") == {"ok": True}


def test_the_callers_own_exception_passes_through_and_no_thread_is_left(apps, app):
    before = set(threading.enumerate())
    with pytest.raises(KeyError), apps.connect(app.url, None, 20):
        raise KeyError
    assert not [thread for thread in set(threading.enumerate()) - before if "portal" in thread.name]


def test_a_forbidden_app_is_never_dialled():
    network = Network({"app.example": ["10.0.0.1"]})
    apps = McpApps(AddressRule("", network.resolve, network.connect))
    assert failure_of(call, apps, "https://app.example/mcp").code == "url_forbidden"
    assert network.dialled == []


def test_a_credential_needs_https_and_its_prefix(apps, site):
    url = site.url("/mcp", "app.example")
    assert failure_of(call, apps, url, "read", {}, bearer(url)).code == "credential_unavailable"
    assert failure_of(call, apps, site.url("/mcp"), "read", {}, bearer(site.url("/b"))).code == "credential_unavailable"
    assert site.requests == []


def test_a_redirect_is_followed_only_within_the_origin_and_judged_again(apps, ca, other_site):
    with Site(ca) as site:
        hand_made(site, lambda to: to.reply(reply_to(to, says("1")), type="application/json"), "/moved")
        url = site.serve("/mcp", status=307, headers={"Location": "/moved"})
        assert call(apps, url, secret=bearer(url)) == 1
        assert {request.path for request in site.requests if request.headers["Authorization"]} == {"/mcp"}
        site.serve("/mcp", status=307, headers={"Location": other_site.url()})
        assert failure_of(call, apps, url).code == "http_status"
    assert other_site.requests == []


def repeats(start, again, gap=0):
    def answer(exchange):
        exchange.write(start)
        while exchange.pause(gap):
            exchange.write(again)

    return answer


BAD_APPS = {
    "silence": (lambda to: to.pause(), "timeout"),
    "heartbeats for ever": (repeats(SSE, b":\n\n", 0.02), "timeout"),
    "a retry in a day": (lambda to: to.write(SSE + b"id: 1\nretry: 86400000\n\n"), "timeout"),
    "another request's reply": (
        lambda to: to.reply('{"jsonrpc":"2.0","id":999,"result":{}}', type="application/json"),
        "timeout",
    ),
    "an endless event": (repeats(SSE + b"data: ", b"x" * 65536), "too_large"),
    "endless comments": (repeats(SSE, b":" + b"x" * 65536 + b"\n"), "too_large"),
    "a bomb": (
        lambda to: to.reply(gzip.compress(bytes(20 * MB), 1), 200, "application/json", {"Content-Encoding": "gzip"}),
        "too_large",
    ),
    "a stream without a reply": (lambda to: to.write(SSE), "incomplete"),
    "a hang-up": (lambda to: to.write(b""), "unreachable"),
    "broken JSON": (lambda to: to.reply("{private", type="application/json"), "unreadable"),
    "deep JSON": (lambda to: to.reply("[" * 100_000, type="application/json"), "unreadable"),
    "the wrong shape": (
        lambda to: to.reply(reply_to(to, {"content": "private"}), type="application/json"),
        "unreadable",
    ),
    "a web page": (lambda to: to.reply("<p>private"), "unreadable"),
}


@pytest.mark.parametrize(("answer", "code"), BAD_APPS.values(), ids=BAD_APPS)
def test_a_bad_app_gets_its_named_failure_and_is_called_once(apps, site, answer, code, caplog):
    failure = failure_of(call, apps, hand_made(site, answer), "read", {}, None, 0.5 if code == "timeout" else 20)
    assert failure.code == code
    assert "private" not in failure.message + caplog.text
    assert sum(b"tools/call" in request.body for request in site.requests) == 1


def test_a_server_that_hangs_in_the_handshake_times_out(apps, site):
    url = site.handle("/mcp", lambda exchange: exchange.pause())
    assert failure_of(call, apps, url, "read", {}, None, 0.3).code == "timeout"


def test_a_tool_list_that_never_ends_is_refused(apps, site):
    url = hand_made(site, lambda to: to.reply(reply_to(to, {"tools": [], "nextCursor": "a"}), type="application/json"))
    with apps.connect(url, None, 20) as session:
        assert failure_of(session.tools).code == "too_large"


def test_a_stream_that_stays_open_after_its_reply_is_left(apps, site):
    def answer(exchange):
        reply = reply_to(exchange, says("half \ud83d"))
        exchange.write(SSE + f"data: {reply}\n\n".encode())
        exchange.pause()

    assert call(apps, hand_made(site, answer)) == "half \ufffd"


def test_a_broken_stream_is_resumed(apps, site):
    def answer(exchange):
        if exchange.command == "POST":
            site.reply = reply_to(exchange, says("resumed"))
            exchange.write(SSE + b"id: 7\nretry: 1\n\n")
        elif exchange.headers["Last-Event-ID"] == "7":
            exchange.write(SSE + f"data: {site.reply}\n\n".encode())

    assert call(apps, hand_made(site, answer)) == "resumed"
