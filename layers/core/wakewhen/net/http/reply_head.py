"""Reads a reply's status line and headers as leniently as a browser does."""

import http.client
import re
from typing import Any, BinaryIO, cast

_NAME = re.compile(rb"([!-9;-~]+)[ \t]*:")


class LenientResponse(http.client.HTTPResponse):
    def begin(self) -> None:
        """Read up to the final reply's body. http.client skips 100 Continue, but not 103 Early Hints."""
        stream = self.fp
        self.fp = cast(Any, _ValidLines(stream))
        try:
            super().begin()
            while 101 < self.status < 200:
                self.headers = None  # type: ignore[assignment]
                super().begin()
        finally:
            self.fp = self.fp and stream


class _ValidLines:
    """Drops malformed header lines. At the first of them, http.client would drop every header that follows."""

    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream
        self._in_headers = False
        self.close = stream.close

    def readline(self, limit: int) -> bytes:
        dropped = False
        while True:
            line = self._stream.readline(limit)
            blank = line in (b"\r\n", b"\n", b"")
            if blank or not self._in_headers or len(line) == limit:
                self._in_headers = not blank
                return line
            # The header parser would take a lone carriage return for the end of a line.
            line = line.rstrip(b"\r\n").replace(b"\r", b" ") + b"\r\n"
            if name := _NAME.match(line):
                return name[1] + line[name.end() - 1 :]
            if line.startswith((b" ", b"\t")) and not dropped:
                return line
            dropped = True
