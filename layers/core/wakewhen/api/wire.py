"""What the HTTP entry points share: reading JSON, this service's address, and turning errors into refusals."""

import json
import logging
import re

from wakewhen.model.errors import Refusal
from wakewhen.model.limits import JSON_DEPTH, KB, REQUEST_BYTES
from wakewhen.model.settings import Settings
from wakewhen.model.values import Json, whole_characters
from wakewhen.storage.items import NewerFormat, StoreUnavailable

JSON = "application/json"
TEXT = "text/plain; charset=utf-8"
HEADERS = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff", "Referrer-Policy": "no-referrer"}
NAME_CHARS = 200

_BASE_URL = re.compile(r"https?://[\w.:\[\]-]+(/[\w.~%-]+)*", re.ASCII)

log = logging.getLogger(__name__)


def too_large() -> Refusal:
    return Refusal("too_large", f"A request's body may be at most {REQUEST_BYTES // KB} KB.")


def decode_json(body: bytes) -> Json:
    if len(body) > REQUEST_BYTES:
        raise too_large()
    try:
        return well_formed(json.loads(body))
    except RecursionError:
        raise _too_deep() from None
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise Refusal("invalid_request", f"The body is not JSON: {error.msg.removesuffix(' at')} at {place}.") from None
    except ValueError:
        raise Refusal("invalid_request", "The body is not JSON in UTF-8, or has a number out of range.") from None


def well_formed(value: Json, depth: int = 0) -> Json:
    """Replace lone surrogates, and refuse JSON that is too deep or holds a number that cannot be stored."""
    if depth > JSON_DEPTH:
        raise _too_deep()
    if isinstance(value, str):
        return whole_characters(value)
    if isinstance(value, dict):
        return {well_formed(key): well_formed(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list):
        return [well_formed(item, depth + 1) for item in value]
    if isinstance(value, float) and value - value != 0:
        raise Refusal("invalid_request", "The request has a number that JSON cannot hold: NaN, or one out of range.")
    return value


def _too_deep() -> Refusal:
    return Refusal("invalid_request", f"The request is nested more than {JSON_DEPTH} levels deep.")


def path_variable(name: str) -> str:
    if len(name) > NAME_CHARS:
        raise Refusal("not_found", f"The name is too long. Use at most {NAME_CHARS} characters.")
    return name


def base_url(settings: Settings, scheme: str, host: str, prefix: str) -> str:
    """The service's address. It is checked strictly, because the Host header ends up in shell commands."""
    url = (settings.public_url or f"{scheme}://{host}{prefix}").rstrip("/")
    if not _BASE_URL.fullmatch(url):
        raise Refusal("invalid_request", "The Host header, or WAKEWHEN_PUBLIC_URL if it is set, is not valid.")
    return url


def refusal_for(error: Exception) -> Refusal:
    if isinstance(error, Refusal):
        return error
    if isinstance(error, NewerFormat):
        return Refusal("unavailable", str(error))
    if isinstance(error, StoreUnavailable):
        log.error("The store is unavailable: %s", error)
        return Refusal("unavailable", "The service cannot use its store just now (busy, or out of disk). Try again.")
    log.error("A request failed", exc_info=error)
    return Refusal("internal_error", "The service failed, and has logged why. Try again, or tell its operator.")


def refusal_headers(refusal: Refusal, challenge: str = "Bearer") -> dict[str, str]:
    return {"WWW-Authenticate": challenge} if refusal.code == "unauthenticated" else {}


def no_route(allowed: list[str]) -> tuple[int, Refusal, dict[str, str]]:
    """The status, refusal and headers for a request that matches no route. `allowed` are its path's methods."""
    if allowed:
        methods = ", ".join(allowed)
        return 405, Refusal("not_found", f"This address takes only {methods}."), {"Allow": methods}
    return 404, Refusal("not_found", "There is no such route. /openapi.json lists them."), {}
