"""Makes two requests on one connection, and reads them as strictly as curl. Python's clients skip stray bytes."""

from contextlib import closing
from http.client import HTTPConnection, HTTPSConnection, parse_headers
from urllib.parse import urlsplit


def status_lines(url: str) -> list[bytes]:
    """GET an address that replies with no body, twice. Return the first line of each reply. Raises OSError."""
    parts = urlsplit(url)
    connection = (HTTPSConnection if parts.scheme == "https" else HTTPConnection)(parts.netloc, timeout=20)
    request = f"GET {parts.path}?{parts.query} HTTP/1.1\r\nHost: {parts.netloc}\r\n\r\n".encode()
    lines = []
    with closing(connection):
        connection.connect()
        with connection.sock.makefile("rb") as replies:
            for _ in range(2):
                connection.sock.sendall(request)
                lines.append(replies.readline(200))
                if not lines[-1].startswith(b"HTTP/") or parse_headers(replies)["Connection"] == "close":
                    break
    return lines
