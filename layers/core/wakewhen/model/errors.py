"""The three ways things go wrong: a request is refused, a check fails, or a script's call fails."""

from typing import Literal, TypeAlias

from msgspec import Struct

RefusalCode: TypeAlias = Literal[
    "invalid_request",
    "unauthenticated",
    "ACTIVATION_DENIED",
    "url_forbidden",
    "not_found",
    "conflict",
    "gone",
    "too_large",
    "limit_reached",
    "internal_error",
    "unavailable",
]

HTTP_STATUS: dict[RefusalCode, int] = {
    "invalid_request": 400,
    "unauthenticated": 401,
    "ACTIVATION_DENIED": 403,
    "url_forbidden": 403,
    "not_found": 404,
    "conflict": 409,
    "gone": 410,
    "too_large": 413,
    "limit_reached": 429,
    "internal_error": 500,
    "unavailable": 503,
}

FailureCode: TypeAlias = Literal[
    "http_status",
    "blocked",
    "rate_limited",
    "timeout",
    "unreachable",
    "offline",
    "incomplete",
    "too_large",
    "too_complex",
    "too_many_redirects",
    "url_forbidden",
    "unreadable",
    "credential_unavailable",
    "sign_in_required",
    "browser_unavailable",
    "graphql_error",
    "tool_error",
    "tool_refused",
    "script_error",
    "script_limit",
    "no_match",
    "cancelled",
    "access_revoked",
]


class Refusal(Exception):
    """A request that will not be served. The message says what to do; `field` is as the caller spelled it."""

    def __init__(self, code: RefusalCode, message: str, field: str | None = None) -> None:
        super().__init__(message)
        self.code: RefusalCode = code
        self.message = message
        self.field = field

    @property
    def status(self) -> int:
        return HTTP_STATUS[self.code]

    def reply(self) -> dict[str, dict[str, str]]:
        return {"error": {"code": self.code, "message": self.message, **({"field": self.field} if self.field else {})}}


def invalid(field: str, message: str) -> Refusal:
    return Refusal("invalid_request", f"{field}: {message}", field)


def too_many_waiters(most: int) -> Refusal:
    return Refusal("limit_reached", f"This watch already has {most} waiters, the limit. Close one, or use a webhook.")


class Failure(Struct, frozen=True, array_like=True):
    """Why a check gave no content. The message shows in lists, so it holds no page content, query or secret."""

    code: FailureCode
    message: str
    retry_after: float | None = None


class CheckFailed(Exception):
    def __init__(self, code: FailureCode, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.failure = Failure(code, message, retry_after)


class ToolError(Exception):
    """A script's call failed or was refused. The script sees the message and may catch it."""


class ToolRefused(ToolError):
    """The call was not made, because the tool does not exist or may not be used."""
