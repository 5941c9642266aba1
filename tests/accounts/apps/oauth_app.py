"""An OAuth-protected MCP server on loopback, built on the SDK, with its own authorization server."""

import secrets
import time

import anyio
from mcp.server.auth.middleware.auth_context import get_access_token
from mcp.server.auth.provider import AccessToken, AuthorizationCode, RefreshToken, construct_redirect_uri
from mcp.server.auth.settings import AuthSettings, ClientRegistrationOptions, RevocationOptions
from mcp.server.mcpserver import MCPServer
from mcp.shared.auth import OAuthToken
from mcp_types import ToolAnnotations

from tests.app_server import AppServer


class OAuthApp(AppServer):
    """Approves at once, as `person`. A refresh token works once, and `issued` has every secret that it gave out."""

    def __init__(self, registration=True):
        super().__init__()
        self.issuer = self.url.removesuffix("/mcp")
        self.person, self.lifetime, self.refresh_seconds = "ada", 3600, 0
        self.clients, self.codes, self.access, self.refresh = {}, {}, {}, {}
        self.issued, self.asked_scopes, self.refreshes, self.reuses = [], [], 0, 0
        settings = AuthSettings(
            issuer_url=self.issuer,
            resource_server_url=self.url,
            validate_token_resource=False,
            client_registration_options=ClientRegistrationOptions(enabled=registration),
            revocation_options=RevocationOptions(enabled=True),
        )
        server = MCPServer("protected", auth_server_provider=self, auth=settings, log_level="CRITICAL")

        @server.tool(annotations=ToolAnnotations(read_only_hint=True))
        def me() -> dict[str, str]:
            token = get_access_token()
            return {"person": token.subject, "token": token.token}

        self._app = server.streamable_http_app(stateless_http=True, json_response=True)

    async def _serve(self, scope, receive, send):
        serve = super()._serve if scope.get("path") == "/mcp" else self._app
        await serve(scope, receive, send)

    async def get_client(self, client_id):
        return self.clients.get(client_id)

    async def register_client(self, client):
        self.clients[client.client_id] = client

    async def authorize(self, client, params):
        code = self._secret()
        self.asked_scopes.append(params.scopes)
        self.codes[code] = AuthorizationCode(
            code=code,
            client_id=client.client_id,
            subject=self.person,
            expires_at=time.time() + 60,
            **{**params.model_dump(exclude={"state"}), "scopes": params.scopes or []},
        )
        return construct_redirect_uri(str(params.redirect_uri), code=code, state=params.state)

    async def load_authorization_code(self, client, code):
        return self.codes.pop(code, None)

    async def exchange_authorization_code(self, client, code):
        return self._tokens(code)

    async def load_refresh_token(self, client, token):
        self.reuses += token not in self.refresh
        return self.refresh.pop(token, None)

    async def exchange_refresh_token(self, client, token, scopes):
        self.refreshes += 1
        await anyio.sleep(self.refresh_seconds)
        return self._tokens(token)

    async def load_access_token(self, token):
        return self.access.get(token)

    async def revoke_token(self, token):
        self.access.clear()
        self.refresh.clear()

    def _tokens(self, origin):
        access, refresh = self._secret(), self._secret()
        whose = {"client_id": origin.client_id, "scopes": origin.scopes, "subject": origin.subject}
        self.access[access] = AccessToken(token=access, expires_at=int(time.time()) + self.lifetime + 1, **whose)
        self.refresh[refresh] = RefreshToken(token=refresh, **whose)
        return OAuthToken(access_token=access, refresh_token=refresh, expires_in=self.lifetime)

    def _secret(self):
        self.issued.append(f"planted{secrets.token_hex(16)}")
        return self.issued[-1]
