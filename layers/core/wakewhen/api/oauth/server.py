"""The OAuth endpoints, on the official SDK's handlers. None of them takes a key."""

from functools import lru_cache, partial
from urllib.parse import parse_qs, quote, urlencode, urlsplit

from mcp.server.auth.handlers.authorize import AuthorizationHandler
from mcp.server.auth.handlers.metadata import MetadataHandler, ProtectedResourceMetadataHandler
from mcp.server.auth.provider import construct_redirect_uri
from mcp.server.auth.routes import build_metadata, cors_middleware, create_auth_routes
from mcp.server.auth.settings import ClientRegistrationOptions, RevocationOptions
from mcp.shared.auth import ProtectedResourceMetadata
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route, Router

from wakewhen.api import wire
from wakewhen.api.account_service import AccountService
from wakewhen.api.asgi import Exchange, Receive, Scope, Send
from wakewhen.api.oauth.provider import Provider
from wakewhen.model.errors import Refusal

_REGISTRATION = ClientRegistrationOptions(enabled=True)
_REVOCATION = RevocationOptions(enabled=True)
_READ = ["GET", "OPTIONS"]


class OAuthServer:
    def __init__(self, service: AccountService) -> None:
        self._service = service
        self._router = lru_cache(maxsize=8)(self._build_router)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        exchange = Exchange(scope, receive, send)
        await exchange.report_errors(self._serve(exchange))

    async def _serve(self, exchange: Exchange) -> None:
        router = self._router(exchange.base_url(self._service.settings))
        if exchange.headers.get("content-type", "").lower().startswith("multipart/"):
            raise Refusal("invalid_request", "Send the form as application/x-www-form-urlencoded.")
        await router({**exchange.scope, "root_path": ""}, exchange.receive_again(await exchange.body()), exchange.send)

    def _build_router(self, base_url: str) -> Router:
        resource = ProtectedResourceMetadata.model_validate(
            {"resource": f"{base_url}/mcp", "authorization_servers": [base_url], "resource_name": "wakewhen"}
        )
        issuer, provider = resource.authorization_servers[0], Provider(self._service, base_url)
        try:
            sdk_routes = create_auth_routes(provider, issuer, None, _REGISTRATION, _REVOCATION)
        except ValueError:
            message = "OAuth needs https or a loopback address. Set WAKEWHEN_PUBLIC_URL to the service's https address."
            raise Refusal("invalid_request", message) from None
        metadata = build_metadata(issuer, None, _REGISTRATION, _REVOCATION)
        metadata.client_id_metadata_document_supported = True
        metadata.authorization_response_iss_parameter_supported = True
        describe_server = cors_middleware(MetadataHandler(metadata).handle, _READ)
        describe_resource = cors_middleware(ProtectedResourceMetadataHandler(resource).handle, _READ)
        own_routes = [
            Route("/.well-known/oauth-authorization-server", describe_server, methods=_READ),
            Route("/.well-known/oauth-protected-resource", describe_resource, methods=_READ),
            Route("/.well-known/oauth-protected-resource/mcp", describe_resource, methods=_READ),
            Route("/authorize", partial(_authorize, provider, base_url), methods=["GET", "POST"]),
            Route("/callback/{app}/{issuer_hash}", partial(_app_callback, base_url)),
        ]
        # The first match wins, so ours replace the SDK's routes for the server's metadata and for /authorize.
        return Router([*own_routes, *sdk_routes], redirect_slashes=False)


async def _authorize(provider: Provider, issuer: str, request: Request) -> Response:
    """The SDK's handler, with the issuer added to its error redirects, as RFC 9207 requires."""
    parameters = request.query_params if request.method == "GET" else await request.form()
    # This comes first, because the handler would report a fault in the client's document as the server's.
    await provider.update_client(str(parameters.get("client_id", "")))
    response = await AuthorizationHandler(provider).handle(request)
    if "error" in parse_qs(urlsplit(location := response.headers.get("Location", "")).query):
        response.headers["Location"] = construct_redirect_uri(location, iss=issuer)
    return response


async def _app_callback(base_url: str, request: Request) -> Response:
    """Redirect an app's OAuth callback to the console, which finishes the sign-in with the person's key."""
    url = f"{base_url}{quote(request.scope['path'])}?{request.scope['query_string'].decode('latin-1')}"
    fragment = f"/apps/{quote(request.path_params['app'], safe='')}/callback?{urlencode({'url': url})}"
    return RedirectResponse(f"{base_url}/console#{fragment}", 302, wire.HEADERS)
