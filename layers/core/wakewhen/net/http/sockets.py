"""Sockets, plain and TLS, on which no read outlasts the deadline or exceeds the bytes allowed."""

import os
import socket
import ssl
import threading
from collections.abc import Callable
from functools import cache, partial
from typing import Any

from requests.utils import DEFAULT_CA_BUNDLE_PATH

from wakewhen.model.errors import CheckFailed, FailureCode
from wakewhen.model.limits import KB
from wakewhen.net.deadline import Deadline
from wakewhen.net.http.tls_sessions import TlsSessions
from wakewhen.net.targets import Origin

_HEAD_BYTES = 256 * KB
_NOT_TLS = ("WRONG_VERSION_NUMBER", "RECORD_LAYER_FAILURE", "PACKET_LENGTH_TOO_LONG")
_loading = threading.Lock()


class Allowance:
    """The time and bytes left to a connection's current request: first for the reply's headers, then for its body."""

    def start(self, deadline: Deadline) -> None:
        self.deadline = deadline
        self.size = _HEAD_BYTES
        self.received = 0
        self.in_head = True

    def start_body(self, size: int) -> None:
        self.size = self.received + size
        self.in_head = False

    def spend(self, count: int) -> None:
        self.received += count
        if self.received > self.size:
            part = "headers are" if self.in_head else "framing is"
            raise CheckFailed("too_large", f"The reply's {part} too large to read.")
        # http.client would take a head that is cut short for a whole one with an empty body.
        if self.in_head and self.received and not count:
            raise CheckFailed("incomplete", "The connection closed in the middle of the reply's headers.")


class _Socket(socket.socket):
    allowance: Allowance

    def recv_into(self, *arguments: Any, **options: Any) -> int:
        allowance = self.allowance
        self.settimeout(allowance.deadline.left())
        try:
            count = super().recv_into(*arguments, **options)
        except TimeoutError:
            raise allowance.deadline.missed() from None
        except ssl.SSLError as error:
            # Under TLS 1.3, a server's demand for a client certificate arrives after the handshake.
            code: FailureCode = "unreachable" if allowance.in_head else "incomplete"
            raise CheckFailed(code, f"The TLS connection failed ({error.reason or error.strerror}).") from None
        allowance.spend(count)
        return count

    def sendall(self, *arguments: Any) -> None:
        self.settimeout(self.allowance.deadline.left())
        try:
            super().sendall(*arguments)
        except TimeoutError:
            raise self.allowance.deadline.missed() from None


class _TlsSocket(_Socket, ssl.SSLSocket):
    on_first_reply: "Callable[[ssl.SSLSocket], None] | None" = None

    def recv_into(self, *arguments: Any, **options: Any) -> int:
        count = super().recv_into(*arguments, **options)
        if count and (notify := self.on_first_reply):
            self.on_first_reply = None
            notify(self)
        return count


def limited_socket(opened: socket.socket, origin: Origin, allowance: Allowance, ca_file: str | None) -> socket.socket:
    """Take over a connected socket, start TLS if the origin needs it, and hold it to the allowance."""
    with opened:
        opened.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if origin.scheme == "https":
            limited = _start_tls(opened, origin, allowance.deadline, ca_file)
        else:
            limited = _Socket(opened.family, opened.type, opened.proto, opened.detach())
    limited.allowance = allowance
    return limited


def _start_tls(opened: socket.socket, origin: Origin, deadline: Deadline, ca_file: str | None) -> _Socket:
    with _loading:
        context, sessions = _context(ca_file)
    host, session = origin.host, sessions.get(origin)
    opened.settimeout(deadline.left())
    try:
        secured = context.wrap_socket(opened, server_hostname=host.removesuffix("."), session=session)
    except TimeoutError:
        raise deadline.missed(f"{host} did not finish the TLS handshake") from None
    except ssl.SSLCertVerificationError as error:
        reason = error.verify_message.rstrip(".")
        raise CheckFailed("unreachable", f"The TLS certificate of {host} was refused: {reason}.") from None
    except (OSError, ValueError) as error:
        sessions.stop_offering(origin)
        reason = getattr(error, "reason", None) or getattr(error, "strerror", None) or str(error)
        advice = " Does it serve https?" if reason in _NOT_TLS else ""
        raise CheckFailed("unreachable", f"The TLS handshake with {host} failed ({reason}).{advice}") from None
    assert isinstance(secured, _TlsSocket)
    if session and not secured.session_reused:
        sessions.stop_offering(origin)
    secured.on_first_reply = partial(sessions.keep, origin)
    return secured


@cache
def _context(ca_file: str | None) -> tuple[ssl.SSLContext, TlsSessions]:
    """Build the TLS context once, when first needed: loading the authorities costs as much as ten handshakes."""
    ca_file = ca_file or os.getenv("REQUESTS_CA_BUNDLE") or os.getenv("SSL_CERT_FILE") or DEFAULT_CA_BUNDLE_PATH
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.sslsocket_class = _TlsSocket
    context.set_alpn_protocols(["http/1.1"])
    try:
        context.load_verify_locations(ca_file)
    except OSError:
        message = "The certificate authorities could not be loaded. Check REQUESTS_CA_BUNDLE and SSL_CERT_FILE."
        raise CheckFailed("unreachable", message) from None
    return context, TlsSessions()
