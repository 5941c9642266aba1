"""A loopback site for tests: it serves what it is told to, and records what it is asked."""

import contextlib
import socket
import ssl
import sys
import threading
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Request:
    method: str
    path: str
    headers: Message
    """Looked up in any case; a missing header is None."""
    body: bytes


class Exchange(BaseHTTPRequestHandler):
    """What a handler is given: the request (`path`, `headers`, `body`), and `reply` or `write` to answer it."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def setup(self):
        self.site = self.server.site
        if self.site.context:
            self.request = self.site.context.wrap_socket(self.request, server_side=True)
        self.site.connections.append(self.request)
        super().setup()

    def finish(self):
        super().finish()
        self.request.close()

    def do_GET(self):
        self.body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        self.site.requests.append(Request(self.command, self.path, self.headers, self.body))
        handlers = self.site.handlers
        handler = handlers.get(self.path) or handlers.get(self.path.partition("?")[0])
        if handler:
            handler(self)
        else:
            self.reply("Not found", 404)

    do_POST = do_DELETE = do_GET  # noqa: N815

    def reply(self, body="", status=200, type="text/html; charset=utf-8", headers=None):  # noqa: A002
        """A whole reply. A header whose value is None is left out."""
        body = body.encode() if isinstance(body, str) else body
        usual = {"Date": self.date_time_string(), "Content-Type": type, "Content-Length": str(len(body))}
        fields = {**usual, **(headers or {})}
        self.close_connection |= fields["Content-Length"] != usual["Content-Length"]
        if status == 200 and fields.get("ETag") and fields["ETag"] == self.headers["If-None-Match"]:
            status, body, fields = 304, b"", {"ETag": fields["ETag"]}
        lines = "".join(f"{name}: {value}\r\n" for name, value in fields.items() if value is not None)
        self.wfile.write(f"HTTP/1.1 {status} Status\r\n{lines}\r\n".encode() + body)

    def write(self, data):
        """Raw bytes. The connection closes when the handler returns."""
        self.close_connection = True
        self.wfile.write(data)

    def pause(self, seconds=None):
        """Wait that long, or for ever. False once the site is closing."""
        return not self.site.closing.wait(seconds)

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 1024

    def handle_error(self, request, client_address):
        # Clients hang up on bad behaviour and on bad certificates.
        if not isinstance(sys.exception(), OSError):
            super().handle_error(request, client_address)


class Site:
    """With `ca`, a trustme.CA, it speaks TLS. Further arguments go to `issue_cert`."""

    def __init__(self, ca=None, names=("127.0.0.1", "localhost"), **certificate):
        self.requests = []
        self.connections = []
        self.handlers = {}
        self.closing = threading.Event()
        self.context = None
        if ca:
            self.context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            ca.issue_cert(*names, **certificate).configure_cert(self.context)
        self.server = Server(("127.0.0.1", 0), Exchange)
        self.server.site = self
        self.port = self.server.server_port

    def __enter__(self):
        threading.Thread(target=self.server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.server.shutdown()
        self.server.server_close()
        self.hang_up()

    def url(self, path="/", host="127.0.0.1"):
        return f"{'https' if self.context else 'http'}://{host}:{self.port}{path}"

    def serve(self, path, body="", status=200, type="text/html; charset=utf-8", headers=None):  # noqa: A002
        """Answer every method at `path`, whatever the query, and honour If-None-Match. Returns the URL."""
        return self.handle(path, lambda exchange: exchange.reply(body, status, type, headers))

    def handle(self, path, handler):
        """Answer `path` by calling `handler` with the Exchange. Returns the URL."""
        self.handlers[path] = handler
        return self.url(path)

    def hang_up(self):
        """Close every connection that is open."""
        for connection in list(self.connections):
            with contextlib.suppress(OSError):
                socket.socket.shutdown(connection, socket.SHUT_RDWR)
