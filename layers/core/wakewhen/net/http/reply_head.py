"""Reads a reply's status line and headers as leniently as a browser does."""

import http.client
import re
from typing import Any, BinaryIO, cast

_NAME = re.compile(rb"([!-9;-~]+)[ \t]*:[ \t]*")
_FRAMING = {b"content-length", b"transfer-encoding", b"connection", b"keep-alive", b"proxy-connection"}
"""The headers that http.client acts on."""
_MOST_HEADERS = 100


class LenientResponse(http.client.HTTPResponse):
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
        for name, value in head.others:
            self.headers.set_raw(name.decode("latin-1"), value.decode("latin-1"))


class _Head:
    """Gives http.client the status line and the framing headers, and keeps the other headers aside.

    Its parser, which was made for email, is slow, and drops every header that follows a malformed one.
    """

    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream
        self._lines: list[bytes] = []
        self._in_headers = False
        self.others: list[tuple[bytes, bytes]] = []
        self.close = stream.close

    def readline(self, limit: int) -> bytes:
        if not self._in_headers:
            self._in_headers = True
            return self._stream.readline(limit)
        if not self._lines:
            headers = self._read_headers(limit)
            self.others = [header for header in headers if header[0].lower() not in _FRAMING]
            self._lines = [*(b"%b: %b\r\n" % each for each in headers if each[0].lower() in _FRAMING), b"\r\n"]
        self._in_headers = len(self._lines) > 1
        return self._lines.pop(0)

    def _read_headers(self, limit: int) -> list[tuple[bytes, bytes]]:
        headers: list[tuple[bytes, bytes]] = []
        may_continue = False
        while (line := self._stream.readline(limit)) not in (b"\r\n", b"\n", b""):
            if len(line) == limit:
                raise http.client.LineTooLong("header line")
            line = line.rstrip(b"\r\n").replace(b"\r", b" ")
            if name := _NAME.match(line):
                headers.append((name[1], line[name.end() :]))
                may_continue = True
            elif may_continue := may_continue and line.startswith((b" ", b"\t")):
                headers[-1] = headers[-1][0], headers[-1][1] + b" " + line.lstrip()
            if len(headers) > _MOST_HEADERS:
                raise http.client.HTTPException("too many headers")
        return headers
