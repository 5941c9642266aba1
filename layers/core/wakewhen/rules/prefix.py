"""Which URLs lie under a credential's prefix."""

import re
import unicodedata
from urllib.parse import unquote, unquote_to_bytes, urlsplit

import idna

PORTS = {"http": 80, "https": 443}
_DECODINGS = 4
# A segment that some server reads as "..": with a backslash, a ;parameter, padding, or a NUL that ends the path.
_PARENT_SEGMENT = re.compile(r"[/\\][\s\0]*\.[\s\0]*\.[\s.]*(?:[/\\;?#\0]|$)")
# Old servers take %u002e and overlong UTF-8 for a dot or a slash.
_DISGUISED_DOT_OR_SLASH = re.compile(r"%u00(?:2e|2f|5c|25)|%c[01]%[0-9a-f]{2}|%e0%80|%f0%80", re.IGNORECASE)


def covers(prefix: str, url: str) -> bool:
    """Whether `url` has the prefix's origin and starts with its whole path segments.

    Servers disagree on how to resolve "..", so a path that holds one in any spelling is under no prefix.
    """
    try:
        origin, root = _split(prefix)
        other, path = _split(url)
        wanted = _segments(root.rstrip("/"))
        return origin == other and _segments(path)[: len(wanted)] == wanted and not _may_hold_parent_segment(path)
    except ValueError:
        return False


def ascii_host(host: str) -> str:
    """A host in the ASCII form that DNS uses. Raises ValueError if it has none."""
    return host.lower() if host.isascii() else idna.encode(host, uts46=True).decode()


def _split(url: str) -> tuple[tuple[str, str, int], str]:
    parts = urlsplit(url)
    host = parts.hostname
    if parts.scheme not in PORTS or not host or "@" in parts.netloc or "\\" in parts.netloc:
        raise ValueError("not a plain http(s) URL")
    return (parts.scheme, ascii_host(host), PORTS[parts.scheme] if parts.port is None else parts.port), parts.path


def _segments(path: str) -> list[bytes]:
    return [unquote_to_bytes(segment) for segment in path.split("/")]


def _may_hold_parent_segment(path: str) -> bool:
    """Whether a server might find ".." in the path. It is decoded repeatedly, as a chain of proxies might do."""
    for _ in range(_DECODINGS):
        if _PARENT_SEGMENT.search(path) or _DISGUISED_DOT_OR_SLASH.search(path):
            return True
        decoded = unicodedata.normalize("NFKC", unquote(path))
        if decoded == path:
            return False
        path = decoded
    return True
