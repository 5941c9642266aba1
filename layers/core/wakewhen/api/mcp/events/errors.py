"""The extension's JSON-RPC errors, and which one a refusal becomes."""

from contextlib import suppress

import mcp_types as types
from mcp.shared.exceptions import MCPError

from wakewhen.api import wire
from wakewhen.api.asgi import Exchange
from wakewhen.events.subscriptions.payload import FORBIDDEN
from wakewhen.events.subscriptions.verification import CallbackFailed
from wakewhen.model.errors import Refusal
from wakewhen.model.values import encode

NOT_FOUND = -32023
RESOURCE_EXHAUSTED = -32025
UNSUPPORTED = -32026
CALLBACK_ENDPOINT_ERROR = -32027


def unsupported_mode(mode: str, advice: str) -> MCPError:
    message = f"This delivery mode is not offered here. {advice}"
    return MCPError(UNSUPPORTED, message, {"feature": "deliveryMode", "value": mode})


def protocol_error(error: Exception) -> MCPError:
    if isinstance(error, MCPError):
        return error
    if isinstance(error, CallbackFailed):
        return MCPError(CALLBACK_ENDPOINT_ERROR, str(error), {"reason": error.reason})
    refusal = wire.refusal_for(error)
    match refusal.code:
        case "invalid_request" | "url_forbidden":
            return MCPError(types.INVALID_PARAMS, refusal.message)
        case "unauthenticated" | "ACTIVATION_DENIED":
            return MCPError(FORBIDDEN, refusal.message)
        case "not_found":
            return MCPError(NOT_FOUND, refusal.message, {"kind": refusal.field} if refusal.field else None)
        case "limit_reached":
            return MCPError(RESOURCE_EXHAUSTED, refusal.message, {"limit": refusal.field or "streams"})
    return MCPError(types.INTERNAL_ERROR, refusal.message)


async def refuse_caller(exchange: Exchange, refusal: Refusal) -> None:
    """Answer an events request that has no valid key with both OAuth's 401 and the extension's Forbidden.

    For any other request, raise the refusal.
    """
    if refusal.code == "unauthenticated" and exchange.headers.get("mcp-method", "").startswith("events/"):
        with suppress(ValueError):
            request = types.JSONRPCRequest.model_validate_json(await exchange.body())
            body = {"jsonrpc": "2.0", "id": request.id, "error": {"code": FORBIDDEN, "message": refusal.message}}
            headers = wire.refusal_headers(refusal, exchange.challenge)
            return await exchange.reply(refusal.status, wire.JSON, encode(body), headers)
    raise refusal
