"""Signing in to an app by OAuth. The SDK runs the protocol, on this service's connections and token store."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import TypeVar

import anyio
import httpx2
from mcp.client.oauth import (
    Challenge,
    OAuthApp,
    OAuthError,
    OAuthUnavailableError,
    RegisteredClient,
    ServerSettings,
    StoreKey,
)
from msgspec.structs import asdict

from wakewhen.model.errors import CheckFailed
from wakewhen.model.limits import DAY, KB
from wakewhen.net.addresses import AddressRule
from wakewhen.net.deadline import Deadline
from wakewhen.net.http.bodies import read_body
from wakewhen.net.http.connections import Connections
from wakewhen.net.mcp.failures import explain_oauth
from wakewhen.net.mcp.ports import SignIn, TokenStore
from wakewhen.net.mcp.transport import reply_headers, request_headers
from wakewhen.net.targets import Target, target_of

T = TypeVar("T")

_REQUEST_SECONDS = 10
"""Not cut short by a run's deadline: a refresh token may work only once, so its reply must be read."""
_REPLY_BYTES = 256 * KB
_CHALLENGE_KEPT = 30 * DAY


class AppOAuth:
    """One person's sign-in to one app."""

    def __init__(self, connections: Connections, rule: AddressRule, app: Target, sign_in: SignIn) -> None:
        settings = ServerSettings(
            client=RegisteredClient(**asdict(sign_in.client)) if sign_in.client else None,
            token_timeout=_REQUEST_SECONDS,
            allow_insecure_http=rule.exempts(app.origin.host),
        )
        self.auth = OAuthApp(
            "wakewhen",
            store=_SdkStore(sign_in.tokens),
            server_settings={app.url: settings},
            http_client_factory=lambda: httpx2.AsyncClient(transport=_OAuthTransport(connections), trust_env=False),
        ).auth(app.url, user_id=sign_in.user)
        self._tokens = sign_in.tokens
        self._challenge_name = f"challenge/{sign_in.user}"

    def begin(self, redirect_uri: str) -> str:
        stored = self._tokens.get(self._challenge_name)
        challenge = Challenge.model_validate_json(stored) if stored else None
        if challenge and challenge.server_url != self.auth.server_url:
            challenge = None
        start = self.auth.start_authorization
        return _run(partial(start, challenge, session_id=self.auth.user_id, redirect_uri=redirect_uri)).url

    def finish(self, callback_url: str) -> None:
        _run(partial(self.auth.finish_authorization, callback_url, session_id=self.auth.user_id))
        self._keep_challenge(None)

    def sign_out(self) -> None:
        _run(self.auth.delete_tokens)

    async def note_missing_scopes(self, response: httpx2.Response) -> None:
        """A hook for the app's replies. If one asks for more scopes, the next sign-in requests them."""
        challenge = Challenge.from_response(response, self.auth.server_url)
        if challenge and challenge.insufficient_scope:
            self._keep_challenge(challenge.model_dump_json())

    def _keep_challenge(self, challenge: str | None) -> None:
        if (old := self._tokens.get(self._challenge_name)) != challenge:
            self._tokens.compare_and_set(self._challenge_name, old, challenge, _CHALLENGE_KEPT)


def _run(step: Callable[[], Awaitable[T]]) -> T:
    try:
        return anyio.run(step)
    except OAuthError as error:
        raise explain_oauth(error) from None


class _SdkStore:
    """A TokenStore as the SDK's OAuthStore. The SDK locks a refresh with `compare_and_set`."""

    def __init__(self, tokens: TokenStore) -> None:
        self._tokens = tokens

    async def get(self, key: StoreKey, /) -> str | None:
        return self._tokens.get(str(key))

    async def compare_and_set(self, key: StoreKey, expected: str | None, value: str | None, ttl: int | None, /) -> bool:
        return self._tokens.compare_and_set(str(key), expected, value, ttl)


class _OAuthTransport(httpx2.AsyncBaseTransport):
    """Carries discovery, registration and token requests under the address rule."""

    def __init__(self, connections: Connections) -> None:
        self._connections = connections

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        headers, body = request_headers(request), await request.aread() or None
        try:
            target, deadline = target_of(str(request.url)), Deadline(_REQUEST_SECONDS)
            with self._connections.exchange(
                request.method, target, headers, deadline, body, body is None
            ) as connection:
                content = read_body(connection.reply, _REPLY_BYTES)
                return httpx2.Response(connection.reply.status, headers=reply_headers(connection), content=content)
        except CheckFailed as failed:
            # The SDK releases its lock only for errors of its own type.
            kind = OAuthError if failed.failure.code == "url_forbidden" else OAuthUnavailableError
            raise kind(failed.failure.message, reason=failed.failure.code) from None
