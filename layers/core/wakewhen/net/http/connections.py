"""One HTTP exchange at a time, on connections that keep the address rule and are reused within a bound."""

import http.client
import logging
import socket
import threading
import weakref
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from time import time
from typing import Any, cast

import requests
from requests.adapters import HTTPAdapter
from urllib3 import HTTPConnectionPool, HTTPResponse
from urllib3.connection import HTTPConnection
from urllib3.exceptions import HTTPError

from wakewhen.model.errors import CheckFailed
from wakewhen.model.limits import PAGE_BYTES
from wakewhen.net import routes
from wakewhen.net.addresses import AddressRule
from wakewhen.net.deadline import Deadline
from wakewhen.net.http.reply_head import HeaderLines, LenientResponse
from wakewhen.net.http.sockets import Allowance, limited_socket
from wakewhen.net.targets import Origin, Target

USER_AGENT = "wakewhen/0.1 (automated change monitor)"
IDLE_CONNECTIONS = 128
# Long enough for the next check of a one-minute watch, and well short of when a NAT forgets a connection in silence.
_IDLE_SECONDS = 75
# Chunk sizes and trailers count too, so that a reply cannot go on for ever without a body.
_WIRE_BYTES = 2 * PAGE_BYTES

# Its warning about a malformed header quotes the whole URL and the header.
logging.getLogger("urllib3.connection").setLevel(logging.ERROR)


class _PoolConnection(HTTPConnection):
    def __init__(self, *, owner: "OriginConnection", **options: Any) -> None:
        super().__init__(**options)
        self._owner = owner
        self.response_class = cast(Any, partial(LenientResponse, owner.header_lines))

    def connect(self) -> None:
        self.sock = self._owner.open_socket()

    def putrequest(self, method: str, url: str, *arguments: Any, **options: Any) -> None:
        """Send the path as it was given. urllib3 has re-encoded `url`, which makes some sites redirect for ever."""
        super().putrequest(method, self._owner.path, *arguments, **options)


class _Pool(HTTPConnectionPool):
    ConnectionCls = _PoolConnection


class OriginConnection(HTTPAdapter):
    """An adapter for one connection to one origin, held by one caller at a time.

    It is called without a Session, which would read .netrc and proxy variables and buffer a redirect's body.
    """

    path: str
    reply: HTTPResponse
    """Its own `headers` are only those that libraries need. `header_lines` has them all."""

    def __init__(self, rule: AddressRule, origin: Origin, ca_file: str | None) -> None:
        super().__init__()
        self.origin = origin
        self.allowance = Allowance()
        self.header_lines: HeaderLines = []
        self.idle_since = 0.0
        self._rule = rule
        self._ca_file = ca_file
        self._address: str | None = None
        self._pool = _Pool(origin.host, origin.port, owner=weakref.proxy(self))

    def open_socket(self) -> socket.socket:
        dialled = self._rule.dial(self.origin.host, self.origin.port, self.allowance.deadline)
        # A connection that was reset at once has no peer, and fails when it is used.
        with suppress(OSError):
            self._address = dialled.getpeername()[0]
        return limited_socket(dialled, self.origin, self.allowance, self._ca_file)

    def is_still_permitted(self) -> bool:
        """The operator may have taken the host off the allow list since it was dialled."""
        return self._address is not None and self._rule.permits(self.origin.host, self.origin.port, self._address)

    @contextmanager
    def noticing_offline(self) -> Iterator[None]:
        """Do not blame the site for a connection that broke or stalled because our own network has gone."""
        try:
            yield
        except CheckFailed as failed:
            broken = failed.failure.code in ("timeout", "unreachable", "incomplete")
            if broken and self._address and routes.has_lost_route(self._address, self.origin.port):
                raise routes.offline() from None
            raise

    def request(
        self, method: str, path: str, headers: Mapping[str, str], body: bytes | None, deadline: Deadline
    ) -> None:
        """Send a request, and read the head of its `reply`."""
        self.path = path
        request = requests.PreparedRequest()
        request.method, request.url, request.body = method, path, body
        fields = {name: _field(value) for name, value in {"Host": self.origin.authority, **headers}.items()}
        if body is not None:
            fields["Content-Length"] = str(len(body))
        request.headers = cast(Any, fields)
        self.allowance.start(deadline)
        try:
            self.reply = cast(HTTPResponse, self.send(request, stream=True))
        except (requests.RequestException, HTTPError) as error:
            raise self._explain(error) from None
        except ValueError:
            raise CheckFailed("unreachable", "A header holds a character that HTTP cannot carry.") from None
        self.allowance.start_body(_WIRE_BYTES)

    def close(self) -> None:
        self._pool.close()

    def _explain(self, error: BaseException) -> CheckFailed:
        while error.__context__ and not isinstance(error, http.client.HTTPException):
            error = error.__context__
        # http.client raises the base class for more than 100 headers.
        if type(error) in (http.client.HTTPException, http.client.LineTooLong):
            return CheckFailed("too_large", "The reply has too many headers, or one that is too long.")
        problem = "sent a reply that is not valid HTTP" if self.allowance.received else "hung up without a reply"
        return CheckFailed("unreachable", f"{self.origin.host} {problem}.")

    # The adapter's hooks, without the work of choosing a pool, a proxy and a TLS set-up for every request.

    def init_poolmanager(self, *_: Any, **__: Any) -> None:
        pass

    def cert_verify(self, *_: Any, **__: Any) -> None:
        """Do nothing: `limited_socket` verifies the certificate."""

    def get_connection_with_tls_context(self, *_: Any, **__: Any) -> HTTPConnectionPool:
        return self._pool

    def request_url(self, request: requests.PreparedRequest, proxies: Any) -> str:
        return cast(str, request.url)

    def build_response(self, req: requests.PreparedRequest, resp: Any) -> Any:
        return resp


def _field(value: str) -> str | bytes:
    """http.client sends Latin-1, which returns a site's own bytes to it unchanged. Any other text goes as UTF-8."""
    return value if value.isascii() or max(value) <= "\xff" else value.encode(errors="replace")


class Connections:
    """Lends out connections, and keeps the idle ones for reuse, oldest first."""

    def __init__(self, rule: AddressRule, ca_file: str | None = None) -> None:
        self._rule = rule
        self._ca_file = ca_file
        self._lock = threading.Lock()
        self._idle: list[OriginConnection] = []

    @contextmanager
    def exchange(
        self,
        method: str,
        target: Target,
        headers: Mapping[str, str],
        deadline: Deadline,
        body: bytes | None = None,
        repeatable: bool = True,
    ) -> Iterator[OriginConnection]:
        """Send a request, and yield its connection. That is kept for reuse only if the reply is read to its end."""
        connection = self._take(target.origin)
        if connection and not connection.is_still_permitted():
            connection.close()
            connection = None
        if connection:
            try:
                with connection.noticing_offline():
                    connection.request(method, target.path, headers, body, deadline)
            except CheckFailed as error:
                # The server may close an idle connection just as it is used again, or have left stray bytes on it.
                if not repeatable or error.failure.code != "unreachable":
                    raise
                connection = None
        if not connection:
            connection = OriginConnection(self._rule, target.origin, self._ca_file)
            with connection.noticing_offline():
                connection.request(method, target.path, headers, body, deadline)
        underlying = connection.reply.connection
        try:
            with connection.noticing_offline():
                yield connection
        finally:
            if connection.reply.connection is None and underlying and not underlying.is_closed:
                self._keep(connection)
            else:
                connection.reply.close()
                connection.close()

    def close(self) -> None:
        with self._lock:
            while self._idle:
                self._idle.pop().close()

    def _take(self, origin: Origin) -> OriginConnection | None:
        # By the wall clock, which goes on while a laptop sleeps.
        now = time()
        with self._lock:
            while self._idle and abs(now - self._idle[0].idle_since) > _IDLE_SECONDS:
                self._idle.pop(0).close()
            for connection in reversed(self._idle):
                if connection.origin == origin:
                    self._idle.remove(connection)
                    return connection
        return None

    def _keep(self, connection: OriginConnection) -> None:
        connection.idle_since = time()
        with self._lock:
            self._idle.append(connection)
            if len(self._idle) > IDLE_CONNECTIONS:
                self._idle.pop(0).close()
