"""The MCP SDK's HTTP, carried on the same connections and under the same rules as a page's."""

from collections.abc import AsyncIterator, Iterator
from contextlib import ExitStack, contextmanager

import anyio.to_thread
import httpx2

from wakewhen.model.errors import CheckFailed
from wakewhen.model.limits import TOOL_RESULT_BYTES
from wakewhen.model.values import whole_characters_in_json
from wakewhen.net.addresses import AddressRule
from wakewhen.net.credentials import with_credential
from wakewhen.net.deadline import Deadline
from wakewhen.net.http.bodies import read_body, read_if_small, read_lines, too_large
from wakewhen.net.http.connections import USER_AGENT, Connections, OriginConnection
from wakewhen.net.http.freshness import retry_after
from wakewhen.net.mcp.failures import explain_sdk_error
from wakewhen.net.ports import Secret
from wakewhen.net.redaction import blank
from wakewhen.net.targets import target_of
from wakewhen.rules.masking import origin

_FRAMING = ("content-length", "content-encoding", "transfer-encoding")
_ADVICE = {401: " Check its credential.", 403: " Check its credential.", 404: " Check its URL.", 405: " Check its URL."}
_STREAM_END_SECONDS = 0.05


class AppTransport(httpx2.AsyncBaseTransport):
    """Serves one session. It blocks its event loop, which does nothing else, but never past the deadline."""

    def __init__(self, connections: Connections, rule: AddressRule, secret: Secret | None, deadline: Deadline) -> None:
        self._connections = connections
        self._rule = rule
        self._secret = secret
        self.deadline = deadline
        self.begin()

    def begin(self) -> None:
        """Start an operation. The SDK hides why one failed, so that is noted here."""
        self.failure: CheckFailed | None = None
        self.status = 0
        self._room = TOOL_RESULT_BYTES

    def explain(self, error: Exception) -> CheckFailed:
        if self.failure:
            return self.failure
        failed = explain_sdk_error(error, self.deadline)
        if self.status == 401 and self._secret is None:
            return CheckFailed("sign_in_required", "The app answered HTTP 401: it needs a sign-in or a credential.")
        if self.status < 300 or failed.failure.code != "script_error":
            return failed
        reason = f"{failed.failure.message.rstrip('.')}.{_ADVICE.get(self.status, '')}"
        return CheckFailed("http_status", f"The app answered HTTP {self.status}: {reason}")

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        if request.method == "GET" and "Last-Event-ID" not in request.headers:
            # Nothing here listens for a server's unprompted messages.
            return httpx2.Response(405)
        with self._noting_failure(), ExitStack() as held:
            connection = self._send(request, await request.aread(), held)
            reply, fields = connection.reply, dict(connection.header_lines)
            if request.method == "POST":
                self.status = reply.status
            if reply.status == 429:
                raise CheckFailed("rate_limited", "The app answered HTTP 429: too many requests.", retry_after(fields))
            headers = reply_headers(connection)
            media_type = fields.get("content-type", "").lower()
            if media_type.startswith("text/event-stream") and "content-encoding" not in fields:
                return httpx2.Response(reply.status, headers=headers, stream=_Events(self, connection, held.pop_all()))
            body = read_body(reply, TOOL_RESULT_BYTES) if reply.status == 200 else read_if_small(connection)
            return httpx2.Response(reply.status, headers=headers, content=self._admit(body))

    def next_lines(self, connection: OriginConnection) -> bytes:
        with self._noting_failure():
            return self._admit(read_lines(connection.reply, TOOL_RESULT_BYTES))

    def _send(self, request: httpx2.Request, body: bytes, held: ExitStack) -> OriginConnection:
        target = target_of(str(request.url))
        headers = request_headers(request)
        if bearer := headers.pop("Authorization", None):
            # The SDK set an OAuth token, which is redacted in replies like any other credential.
            self._secret = Secret(origin(target.url), "Authorization", bearer, (bearer.removeprefix("Bearer "),))
        headers = with_credential(headers, self._secret, target, self._rule)
        # A tool may write, so a call that may have arrived is never sent again.
        repeatable = b'"tools/call"' not in body
        exchange = self._connections.exchange(request.method, target, headers, self.deadline, body or None, repeatable)
        return held.enter_context(exchange)

    def _admit(self, data: bytes) -> bytes:
        """Everything that the SDK parses passes here: results, errors and tool lists alike."""
        self._room -= len(data)
        if self._room < 0:
            raise too_large(TOOL_RESULT_BYTES)
        return whole_characters_in_json(blank(self._secret, data).decode(errors="replace")).encode()

    @contextmanager
    def _noting_failure(self) -> Iterator[None]:
        try:
            yield
        except CheckFailed as error:
            self.failure = error
            raise httpx2.TransportError(error.failure.message) from None


class _Events(httpx2.AsyncByteStream):
    def __init__(self, transport: AppTransport, connection: OriginConnection, held: ExitStack) -> None:
        self._transport = transport
        self._connection = connection
        self._held = held

    async def __aiter__(self) -> AsyncIterator[bytes]:
        lines = self._transport.next_lines(self._connection)
        while lines:
            yield lines
            # Those lines may have been a request, which the loop must be free to answer before the server goes on.
            lines = await anyio.to_thread.run_sync(self._transport.next_lines, self._connection)

    async def aclose(self) -> None:
        with self._held:
            read_if_small(self._connection, _STREAM_END_SECONDS)


def request_headers(request: httpx2.Request) -> dict[str, str]:
    headers = {name.title(): value for name, value in request.headers.items()}
    return headers | {"User-Agent": USER_AGENT, "Accept-Encoding": "identity"}


def reply_headers(connection: OriginConnection) -> list[tuple[bytes, bytes]]:
    """The reply's headers, without those that frame the body, which has been decoded already."""
    fields = connection.header_lines
    return [(name.encode("latin-1"), value.encode("latin-1")) for name, value in fields if name not in _FRAMING]
