"""Reads a reply's status line and headers as leniently as a browser does."""

import http.client
import re
from typing import Any, BinaryIO, TypeAlias, cast

HeaderLines: TypeAlias = list[tuple[str, str]]
"""Each header's name, in lower case, and its value."""

_HEADER = re.compile(r"^([!-9;-~]+)[ \t]*:[ \t]*(.*)", re.MULTILINE)
_CONTINUATION = re.compile(r"\n[ \t]+")
_FRAMING = {"content-length", "transfer-encoding", "connection", "keep-alive", "proxy-connection"}
"""The headers that http.client acts on."""
_FOR_LIBRARIES = {"content-encoding", "location", "set-cookie"}
"""The others that are read through urllib3 or the cookie jar. A header given to them is copied several times."""
_MOST_HEADERS = 100


class LenientResponse(http.client.HTTPResponse):
    def __init__(self, lines: HeaderLines, *arguments: Any, **options: Any) -> None:
        """`lines` is filled with all of the reply's headers."""
        super().__init__(*arguments, **options)
        self._header_lines = lines

    def begin(self) -> None:
        """Read up to the final reply's body. http.client skips 100 Continue, but not 103 Early Hints."""
        stream = self.fp
        self.fp = cast(Any, head := _Head(stream))
        try:
            super().begin()
            while 101 < self.status < 200:
                self.headers = None  # type: ignore[assignment]
                super().begin()
        finally:
            self.fp = self.fp and stream
        self._header_lines[:] = head.headers
        for name, value in head.headers:
            if name in _FOR_LIBRARIES:
                self.headers.set_raw(name, value)


class _Head:
    """Gives http.client the status line and the framing headers, and keeps every header aside.

    Its parser, which was made for email, is slow, and drops every header that follows a malformed one.
    """

    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream
        self._lines: list[bytes] = []
        self._in_headers = False
        self.headers: HeaderLines = []
        self.close = stream.close

    def readline(self, limit: int) -> bytes:
        if not self._in_headers:
            self._in_headers = True
            return self._stream.readline(limit)
        if not self._lines:
            self.headers = self._read_headers(limit)
            framing = [f"{name}: {value}\r\n".encode("latin-1") for name, value in self.headers if name in _FRAMING]
            self._lines = [*framing, b"\r\n"]
        self._in_headers = len(self._lines) > 1
        return self._lines.pop(0)

    def _read_headers(self, limit: int) -> HeaderLines:
        lines = []
        while (line := self._stream.readline(limit)) not in (b"\r\n", b"\n", b""):
            if len(line) == limit:
                raise http.client.LineTooLong("header line")
            lines.append(line.rstrip(b"\r\n"))
        text = b"\n".join(lines).replace(b"\r", b" ").decode("latin-1")
        headers = _HEADER.findall(_CONTINUATION.sub(" ", text))
        if len(headers) > _MOST_HEADERS:
            raise http.client.HTTPException("too many headers")
        return [(name.lower(), value) for name, value in headers]
