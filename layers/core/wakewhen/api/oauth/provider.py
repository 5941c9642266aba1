"""Connects the SDK's authorization server to the use cases, which block and so run on threads."""

import asyncio
import math

from mcp.server.auth.provider import (
    AccessToken,
    AuthorizationCode,
    AuthorizationParams,
    AuthorizeError,
    OAuthAuthorizationServerProvider,
    RefreshToken,
    RegistrationError,
    TokenError,
)
from mcp.shared.auth import OAuthClientInformationFull, OAuthToken
from pydantic import AnyUrl

from wakewhen.accounts.sign_in.approvals import AccessRequest
from wakewhen.accounts.sign_in.clients import CLIENT_BYTES, app_name, redirect_problem
from wakewhen.accounts.sign_in.grants import ACCESS_SECONDS, TokenPair
from wakewhen.api.account_service import AccountService
from wakewhen.api.oauth.clients import KnownClient
from wakewhen.model.errors import Refusal
from wakewhen.model.limits import KB
from wakewhen.model.values import encode


class Provider(OAuthAuthorizationServerProvider[AuthorizationCode, RefreshToken, AccessToken]):
    def __init__(self, service: AccountService, issuer: str) -> None:
        self._clients = service.oauth_clients
        self._approvals = service.approvals
        self._grants = service.grants
        self._issuer = issuer

    async def update_client(self, client_id: str) -> None:
        """Fetch a client's metadata document if that is due. Raises a Refusal if it is faulty."""
        await asyncio.to_thread(self._clients.update_document, client_id)
        await self.get_client(client_id)

    async def get_client(self, client_id: str) -> KnownClient | None:
        metadata = await asyncio.to_thread(self._clients.metadata, client_id)
        return None if metadata is None else KnownClient.read(client_id, metadata)

    async def register_client(self, client_info: OAuthClientInformationFull) -> None:
        metadata = client_info.model_dump_json(exclude_none=True).encode()
        if len(metadata) > CLIENT_BYTES:
            raise RegistrationError("invalid_client_metadata", f"The metadata is over {CLIENT_BYTES // KB} KB.")
        for uri in client_info.redirect_uris or ():
            if problem := redirect_problem(str(uri)):
                raise RegistrationError("invalid_redirect_uri", problem)
        await asyncio.to_thread(self._clients.register, client_info.client_id, metadata)

    async def authorize(self, client: OAuthClientInformationFull, params: AuthorizationParams) -> str:
        assert isinstance(client, KnownClient)
        if params.resource and params.resource.rstrip("/") not in (self._issuer, f"{self._issuer}/mcp"):
            raise AuthorizeError("invalid_target", f"This server gives access only to {self._issuer}/mcp.")
        redirect_uri = str(params.redirect_uri)
        request = AccessRequest(
            client=client.as_client_app(),
            app=app_name(client.as_client_app(), redirect_uri),
            issuer=self._issuer,
            redirect_uri=redirect_uri,
            redirect_uri_given=params.redirect_uri_provided_explicitly,
            code_challenge=params.code_challenge,
            state=params.state,
            scopes=tuple(params.scopes or ()),
        )
        if len(encode(request)) > CLIENT_BYTES:
            raise AuthorizeError("invalid_request", f"The request is over {CLIENT_BYTES // KB} KB.")
        try:
            await asyncio.to_thread(self._clients.limit_rate, "requests for access")
        except Refusal as refusal:
            raise AuthorizeError("temporarily_unavailable", refusal.message) from None
        return await asyncio.to_thread(self._approvals.ask, request)

    async def load_authorization_code(
        self, client: OAuthClientInformationFull, authorization_code: str
    ) -> AuthorizationCode | None:
        approval = await asyncio.to_thread(self._grants.approval, authorization_code)
        if approval is None:
            return None
        request = approval.request
        return AuthorizationCode(
            code=authorization_code,
            scopes=list(request.scopes),
            expires_at=math.inf,  # An expired code is not found.
            client_id=request.client.client_id,
            code_challenge=request.code_challenge,
            redirect_uri=AnyUrl(request.redirect_uri),
            redirect_uri_provided_explicitly=request.redirect_uri_given,
        )

    async def exchange_authorization_code(
        self, client: OAuthClientInformationFull, authorization_code: AuthorizationCode
    ) -> OAuthToken:
        await asyncio.to_thread(self._clients.prolong, client.client_id)
        return _token_reply(await asyncio.to_thread(self._grants.create, authorization_code.code))

    async def load_refresh_token(self, client: OAuthClientInformationFull, refresh_token: str) -> RefreshToken | None:
        key = await asyncio.to_thread(self._grants.key_of_token, refresh_token, refresh=True)
        if key is None or key.grant is None:
            return None
        return RefreshToken(token=refresh_token, client_id=key.grant.client.client_id, scopes=list(key.grant.scopes))

    async def exchange_refresh_token(
        self, client: OAuthClientInformationFull, refresh_token: RefreshToken, scopes: list[str]
    ) -> OAuthToken:
        await asyncio.to_thread(self._clients.prolong, client.client_id)
        return _token_reply(await asyncio.to_thread(self._grants.refresh, refresh_token.token))

    async def load_access_token(self, token: str) -> AccessToken | None:
        key = await asyncio.to_thread(self._grants.key_of_token, token, refresh=False)
        if key is None or key.grant is None:
            return None
        return AccessToken(token=token, client_id=key.grant.client.client_id, scopes=list(key.grant.scopes))

    async def revoke_token(self, token: AccessToken | RefreshToken) -> None:
        if key := await asyncio.to_thread(self._grants.key_of_token, token.token, isinstance(token, RefreshToken)):
            await asyncio.to_thread(self._grants.revoke, key.owner, key.owner)


def _token_reply(tokens: TokenPair | None) -> OAuthToken:
    if tokens is None:
        raise TokenError("invalid_grant", "This code or token has been used or revoked. Sign in again.")
    return OAuthToken(access_token=tokens.access, refresh_token=tokens.refresh, expires_in=ACCESS_SECONDS)
