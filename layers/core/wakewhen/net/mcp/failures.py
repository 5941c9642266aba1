"""Turns the MCP SDK's errors into failures that say what to do."""

import re

from mcp import MCPError
from mcp.client.oauth import AuthorizationRequiredError, OAuthError, OAuthUnavailableError, PreRegistrationRequiredError
from mcp.shared.exceptions import ConnectionClosedError
from mcp_types import PARSE_ERROR

from wakewhen.model.errors import CheckFailed
from wakewhen.model.limits import KB
from wakewhen.model.values import shorten
from wakewhen.net.deadline import Deadline

_RATE_LIMIT = re.compile(r"\brate[ -]?limit|\brate_limit(?:ed|_exceeded|_error)|too ?many ?requests|\bthrottled", re.I)


def explain_sdk_error(error: Exception, deadline: Deadline) -> CheckFailed:
    while isinstance(error, ExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, OAuthError):
        return explain_oauth(error)
    if isinstance(error, TimeoutError):
        return deadline.missed()
    if isinstance(error, ConnectionClosedError):
        return CheckFailed("incomplete", "The app closed its stream without a reply.")
    if not isinstance(error, MCPError) or error.code == PARSE_ERROR or "Unexpected content type" in error.message:
        return CheckFailed("unreadable", "The app's reply is not valid MCP. Check that it is an MCP server.")
    return refused_by_app(error.message)


def refused_by_app(reason: str) -> CheckFailed:
    """MCP has no error code for a rate limit, so one is recognised by its words."""
    reason = shorten(reason, KB)
    return CheckFailed("rate_limited" if _RATE_LIMIT.search(reason) else "script_error", reason)


def explain_oauth(error: OAuthError) -> CheckFailed:
    """The SDK keeps tokens and the server's own descriptions out of its messages, so they can be shown."""
    if isinstance(error, AuthorizationRequiredError):
        more = error.reason == "insufficient_scope"
        return CheckFailed("sign_in_required", "The app wants more permissions." if more else "Your sign-in has ended.")
    if isinstance(error, PreRegistrationRequiredError):
        message = (
            f"The app's authorization server, {error.issuer}, lets no client register itself. Register one there with "
            f"the redirect URI {error.redirect_uri}, and have an admin give it as the app's oauthClient."
        )
        return CheckFailed("credential_unavailable", message)
    message = f"OAuth failed: {str(error).rstrip('.')}."
    if isinstance(error, OAuthUnavailableError):
        return CheckFailed("offline" if error.reason == "offline" else "unreachable", message, error.retry_after)
    return CheckFailed("credential_unavailable", message)
