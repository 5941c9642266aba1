"""Parses a URL once, so that the address rule and the request cannot read it differently."""

from functools import lru_cache
from typing import NamedTuple
from urllib.parse import quote, unquote_to_bytes, urljoin, urlsplit

from requests import PreparedRequest

from wakewhen.model.errors import CheckFailed
from wakewhen.rules.prefix import PORTS

_LOCATION_CHARS = 8192
_SENT_AS_IS = "!$%&'()*+,/:;=?@[]^`{|}"


class Origin(NamedTuple):
    scheme: str
    host: str
    port: int

    @property
    def authority(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return host if self.port == PORTS[self.scheme] else f"{host}:{self.port}"


class Target(NamedTuple):
    origin: Origin
    path: str
    """The path and query to send, escaped as they were written."""
    url: str
    """The whole URL, normalised."""


def _as_written(written: str, normal: str) -> str:
    """Escape only what HTTP cannot carry. If normalising did more than escape, as with `/../`, keep its result."""
    return quote(written, safe=_SENT_AS_IS) if unquote_to_bytes(written) == unquote_to_bytes(normal) else normal


def _read(url: str) -> Target:
    prepared = PreparedRequest()
    try:
        prepared.prepare_url(url, None)
        parts = urlsplit(prepared.url or "")
        if parts.scheme in PORTS and parts.hostname and len(parts.hostname) < 255 and parts.port != 0:
            origin = Origin(parts.scheme, parts.hostname, parts.port or PORTS[parts.scheme])
            written = urlsplit(url)
            path, query = _as_written(written.path, parts.path), _as_written(written.query, parts.query)
            normal = f"{origin.scheme}://{origin.authority}{prepared.path_url}"
            return Target(origin, f"{path}?{query}" if query else path, normal)
    except ValueError:
        pass
    raise CheckFailed("url_forbidden", "The address is not a valid http or https URL.")


target_of = lru_cache(maxsize=16_384)(_read)


def redirected(source: Target, location: str) -> Target:
    """Where a Location header leads. Header values arrive as Latin-1, whatever bytes were meant."""
    sent = location.encode("latin-1")
    try:
        location = sent.decode()
    except UnicodeDecodeError:
        location = quote(sent, safe=bytes(range(128)))
    try:
        if len(location) <= _LOCATION_CHARS:
            return _read(urljoin(source.url, location))
    except (ValueError, CheckFailed):
        pass
    raise CheckFailed("url_forbidden", "The site redirected to something that is not a valid http or https URL.")
