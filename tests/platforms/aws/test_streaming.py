"""The streaming loop, against a Runtime API on loopback."""

import base64
import json
import os
import queue
import subprocess
import sys
import threading
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from msgspec.structs import replace

from tests.dynamo import ROOT
from tests.platforms.aws.account import proxy_event
from wakewhen.platforms.aws.gateway.proxy import Bridge
from wakewhen.platforms.aws.gateway.streaming import serve_next
from wakewhen.platforms.aws.notifier import RowNotifier
from wakewhen.watches import transitions
from wakewhen.watches.repository import Watches
from wakewhen.watches.update import PendingEvent, Update


class RuntimeApi(BaseHTTPRequestHandler):
    """Puts all that is posted on `server.posted` as it comes: the path and headers, each chunk, the trailers."""

    protocol_version = "HTTP/1.1"

    def do_GET(self):
        assert self.path == "/2018-06-01/runtime/invocation/next"
        ids = {"Lambda-Runtime-Aws-Request-Id": "request-1", "Lambda-Runtime-Invocation-Id": "invocation-1"}
        self.reply(200, json.dumps(self.server.events.get()).encode(), ids)

    def do_POST(self):
        post = self.server.posted.put
        post((self.path.removeprefix("/2018-06-01/runtime"), self.headers))
        if self.headers["Content-Length"]:
            post(self.rfile.read(int(self.headers["Content-Length"])))
        else:
            while size := int(self.rfile.readline(), 16):
                post(self.rfile.read(size))
                assert self.rfile.read(2) == b"\r\n"
            post(dict(line.decode().strip().split(": ") for line in iter(self.rfile.readline, b"\r\n")))
        self.reply(202, b'{"status":"OK"}', {})

    def reply(self, status, body, headers):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Lambda(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), RuntimeApi)
        self.events, self.posted = queue.SimpleQueue(), queue.SimpleQueue()
        self.address = f"127.0.0.1:{self.server_port}"
        self.connection = HTTPConnection(self.address)
        self.loop = None

    def invoke(self, bridge, target):
        """On the one connection that the loop keeps."""
        self.finish()
        self.events.put(proxy_event("GET", target)[1])
        self.loop = threading.Thread(target=serve_next, args=(self.connection, bridge), daemon=True)
        self.loop.start()

    def finish(self):
        if self.loop:
            self.loop.join(30)

    def next(self):
        return self.posted.get(timeout=30)

    def prelude(self):
        path, headers = self.next()
        assert path == "/invocation/request-1/response"
        assert headers["Lambda-Runtime-Function-Response-Mode"] == "streaming"
        assert headers["Content-Type"] == "application/vnd.awslambda.http-integration-response"
        assert headers["Lambda-Runtime-Invocation-Id"] == "invocation-1"
        prelude, rest = self.next().split(bytes(8))
        assert rest == b""
        return json.loads(prelude)


@pytest.fixture
def runtime(monkeypatch):
    monkeypatch.setenv("_X_AMZN_TRACE_ID", "")
    with Lambda() as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.finish()
        server.connection.close()
        server.shutdown()


@pytest.fixture
def watch(start):
    return start(name="lamp")


@pytest.fixture
def wait(account, watch):
    with account.running("wait") as handler:
        yield handler


@pytest.fixture
def commit(account, watch):
    """Logs an event with this data, or without any cancels the watch, and rings the bell."""

    def commit(data=None):
        def move(found, now):
            fired = replace(
                found.state, activity=replace(found.state.activity, triggers=found.state.activity.triggers + 1)
            )
            return (
                Update(fired, (PendingEvent("poll.triggered", data),)) if data else transitions.cancel(found.state, now)
            )

        Watches(account.store, account.clock).change(watch["ref"], move)
        RowNotifier(account.store, account.clock).notify(watch["ref"])

    return commit


def test_lines_leave_the_stream_as_they_happen(runtime, wait, watch, commit):
    runtime.invoke(wait, f"/m/{watch['monitor']}/stream")
    assert runtime.prelude()["statusCode"] == 200
    for seq in (1, 2):
        commit({"n": seq})
        assert runtime.next() == f'{seq} lamp: {{"n":{seq}}}\n'.encode()
    commit()
    assert [runtime.next(), runtime.next()] == [b"stopped: cancelled\n", {}]


def test_a_long_poll_has_the_right_bytes_for_each_status(runtime, wait, watch, commit):
    def poll(after):
        runtime.invoke(wait, f"/m/{watch['monitor']}?after={after}&timeout=0")
        prelude, body, trailers = runtime.prelude(), runtime.next(), runtime.next()
        assert (prelude["headers"]["cache-control"], trailers) == ("no-store", {})
        assert "content-length" not in prelude["headers"]
        return prelude["statusCode"], body

    assert poll(0) == (204, b"\n")
    commit({"price": "89 €"})
    commit()
    assert poll(0) == (200, '1 lamp: {"price":"89 €"}\nnext 1\n'.encode())
    assert poll(1) == (410, b"stopped: cancelled\n")


def test_a_failure_is_reported_before_or_during_a_reply_and_the_loop_goes_on(runtime):
    async def app(scope, receive, send):
        if scope["path"] == "/during":
            await send({"type": "http.response.start", "status": 200})
        raise KeyError("mon_secret")

    runtime.invoke(Bridge(app), "/before")
    assert runtime.next()[0] == "/invocation/request-1/error"
    error = runtime.next()
    assert (json.loads(error)["errorType"], b"mon_secret" in error) == ("KeyError", False)

    runtime.invoke(Bridge(app), "/during")
    assert runtime.prelude()["statusCode"] == 200
    assert base64.b64decode(runtime.next()["Lambda-Runtime-Function-Error-Body"]) == error


def test_the_wrapper_reports_a_handler_that_cannot_load(runtime, tmp_path):
    (tmp_path / "app.py").write_text("1 / 0")
    variables = {
        "AWS_LAMBDA_RUNTIME_API": runtime.address,
        "LAMBDA_TASK_ROOT": str(tmp_path),
        "_HANDLER": "app.handler",
    }
    command = [ROOT / "layers/core/bin/stream", sys.executable, "/var/runtime/bootstrap.py"]
    assert subprocess.run(command, env=os.environ | variables, capture_output=True).returncode == 1
    assert (runtime.next()[0], json.loads(runtime.next())["errorType"]) == ("/init/error", "ZeroDivisionError")
