"""The client's HTTP connection: the service's address, the key to send to it, and its errors."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from ipaddress import ip_address
from typing import TYPE_CHECKING, Any, cast
from urllib.parse import urlsplit

import msgspec

from wakewhen import __version__
from wakewhen.model.errors import HTTP_STATUS, Refusal
from wakewhen.model.values import Json
from wakewhen.platforms.local.folder import data_folder
from wakewhen.platforms.local.profile import DEFAULT_PORT, load_profile

if TYPE_CHECKING:
    import requests

CONNECT_SECONDS = 10
REPLY_SECONDS = 90


class Unreachable(ConnectionError):
    """No answer came from a wakewhen service. It is `lasting` if asking again would not help."""

    def __init__(self, message: str, lasting: bool = False) -> None:
        super().__init__(message)
        self.lasting = lasting


def is_temporary(error: Refusal | Unreachable) -> bool:
    return error.status >= 500 if isinstance(error, Refusal) else not error.lasting


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def service_url(text: str) -> str:
    """Validate a service's address. The error does not quote it, since a wait address holds a secret."""
    url = text.strip().rstrip("/")
    if not re.fullmatch(r"https?://[\w.:\[\]-]+(/[\w.~%-]+)*", url) or "/m/mon_" in url:
        raise ValueError(f"The service's address (WAKEWHEN_URL) must be like http://127.0.0.1:{DEFAULT_PORT}.")
    return url


class Connection:
    """`url` and `key` default to the environment's, and then to the saved ones. The key "" means no key."""

    def __init__(self, url: str | None = None, key: str | None = None) -> None:
        url = url or os.environ.get("WAKEWHEN_URL")
        key = (os.environ.get("WAKEWHEN_API_KEY") or None) if key is None else key
        saved = [] if url and key is not None else [load_profile(data_folder(), which) for which in ("remote", "local")]
        self.url = service_url(
            url or next((each.url for each in saved if each.url), f"http://127.0.0.1:{DEFAULT_PORT}")
        )
        if key is None:
            key = next((each.key for each in saved if each.key and each.url == self.url), "")
        self._key = key.strip()
        if not re.fullmatch(r"[!-~]*", self._key):
            raise ValueError("The key (WAKEWHEN_API_KEY) has spaces or characters that no key has. Copy it again.")
        # Imported here because it takes a third of the start-up time of commands that make no request.
        import requests

        self._session = requests.Session()
        self._session.headers["User-Agent"] = f"wakewhen-client/{__version__}"
        # A proxy could not reach this machine's loopback, and would see the key.
        self._session.trust_env = not is_loopback(self.url)
        # Unless `auth` is set, requests replaces the key with any login in ~/.netrc.
        self._session.auth = lambda request: request

    @property
    def key(self) -> str | None:
        return self._key or None

    def close(self) -> None:
        self._session.close()

    def authorization(self) -> dict[str, str]:
        if not self._key:
            raise Refusal(
                "unauthenticated",
                f"There is no key for {self.url}. Set WAKEWHEN_API_KEY, or run `wakewhen login {self.url}`. "
                "For a service on this machine, the first `wakewhen serve` saves one.",
            )
        return {"Authorization": f"Bearer {self._key}"}

    def call(self, method: str, path: str, body: Json = None, **options: Any) -> Json:
        """Send a request, and return its JSON. The options are those of `open`."""
        with self.open(method, path, body, **options) as response:
            reply = _json(response.content)
            if not isinstance(reply, dict):
                raise self.error_in(response.status_code, response.content)
            return reply

    @contextmanager
    def open(
        self,
        method: str,
        path: str,
        body: Json = None,
        *,
        query: Mapping[str, str | float | None] | None = None,
        headers: Mapping[str, str] | None = None,
        keyed: bool = True,
        seconds: float = REPLY_SECONDS,
    ) -> Iterator["requests.Response"]:
        """Send a request, and yield the unread reply if it is 2xx or 410. Raises Refusal or Unreachable otherwise."""
        import requests

        try:
            with self._session.request(
                method,
                self.url + path,
                params=query,
                json=body,
                headers={**(self.authorization() if keyed else {}), **(headers or {})},
                timeout=(CONNECT_SECONDS, seconds),
                allow_redirects=False,
                stream=True,
            ) as response:
                if response.status_code >= 300 and response.status_code != 410:
                    raise self.error_in(response.status_code, response.content)
                yield response
        except requests.exceptions.InvalidJSONError:
            raise ValueError("The request has a number that JSON cannot hold: NaN, or one out of range.") from None
        except requests.exceptions.InvalidURL:
            raise Unreachable(f"{self.url} has a host or port that is not valid.", lasting=True) from None
        except requests.RequestException as error:
            raise self.unreachable(error) from None

    def error_in(self, status: int, content: bytes) -> Refusal | Unreachable:
        match _json(content):
            case {"error": {"code": str(code), "message": str(message), **rest}} if code in HTTP_STATUS:
                return Refusal(cast(Any, code), message, cast(Any, rest.get("field")))
        if status >= 500 or status in (408, 429):
            return Unreachable(f"{self.url} answered with HTTP {status}. Try again, or tell its operator.")
        advice = "Check the address, with its scheme and any stage such as /prod."
        return Unreachable(f"{self.url} answered with HTTP {status}, and not as wakewhen does. {advice}", lasting=True)

    def unreachable(self, error: BaseException) -> Unreachable:
        """Describe a network error by its innermost cause. The outer ones quote the path, which may hold a secret."""
        while inner := error.__cause__ or error.__context__:
            error = inner
        reason = getattr(error, "strerror", None) or ("timed out" if isinstance(error, TimeoutError) else "cut off")
        advice = "Start it with `wakewhen serve`." if is_loopback(self.url) else "Check the address and the network."
        return Unreachable(f"The service at {self.url} cannot be reached ({reason}). {advice}")


def _json(content: bytes) -> Json:
    try:
        return msgspec.json.decode(content)
    except msgspec.DecodeError:
        return None
