"""URLs in the form in which they are sent. What is judged and what is dialled come from this one reading."""

from functools import lru_cache
from typing import NamedTuple
from urllib.parse import quote, urljoin, urlsplit

from requests import PreparedRequest

from wakewhen.model.errors import CheckFailed
from wakewhen.rules.prefix import PORTS

_LOCATION_CHARS = 8192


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
    """With the query."""
    url: str


def _read(url: str) -> Target:
    prepared = PreparedRequest()
    try:
        prepared.prepare_url(url, None)
        parts = urlsplit(prepared.url or "")
        if parts.scheme in PORTS and parts.hostname and len(parts.hostname) < 255 and parts.port != 0:
            origin = Origin(parts.scheme, parts.hostname, parts.port or PORTS[parts.scheme])
            path = prepared.path_url
            return Target(origin, path, f"{origin.scheme}://{origin.authority}{path}")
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
