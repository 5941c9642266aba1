"""Reads and inflates a reply's body, in bounded memory."""

from collections.abc import Callable, Generator, Iterator

import brotli
from urllib3 import HTTPResponse
from urllib3.exceptions import HTTPError
from zlib_ng import zlib_ng as zlib

from wakewhen.model.errors import CheckFailed
from wakewhen.model.limits import KB, MB
from wakewhen.net.http.connections import OriginConnection
from wakewhen.schedules.fairness import LARGE_PAGE_BYTES

ACCEPT_ENCODING = "gzip, deflate, br"

_PIECE_BYTES = 256 * KB
_SMALL_BODY_BYTES = 256 * KB
_GZIP_MAGIC = b"\x1f\x8b"
_GZIP_MEMBERS = 256
_CODINGS = 3
# A negative or enormous chunk size gets past http.client as one of the last two.
_BROKEN = (HTTPError, ValueError, OverflowError)


def read_body(reply: HTTPResponse, limit: int, before_large: Callable[[], None] = lambda: None) -> bytes:
    """Read and inflate a whole body. `before_large` is called before much more than LARGE_PAGE_BYTES is held.

    It is inflated here, because urllib3 takes a compressed stream that is cut short for a whole one.
    """
    if (reply.length_remaining or 0) > limit:
        raise too_large(limit)
    pieces, size = [], 0
    try:
        while not reply.isclosed():
            if size + (reply.length_remaining or 0) > LARGE_PAGE_BYTES:
                before_large()
            pieces.append(reply.read(reply.length_remaining or _PIECE_BYTES, decode_content=False))
            size += len(pieces[-1])
            if size > limit:
                raise too_large(limit)
    except _BROKEN:
        raise _cut_short() from None
    if reply.length_remaining:
        raise _cut_short()
    body = b"".join(pieces)
    pieces.clear()
    coding = reply.headers.get("Content-Encoding", "")
    return _inflate(body, coding, limit, before_large) if body and coding else body


def read_lines(reply: HTTPResponse, limit: int) -> bytes:
    """Read as much of a stream as has come, up to the end of a line. Return nothing at the stream's end."""
    lines = bytearray()
    try:
        while not lines.endswith((b"\n", b"\r")) and (piece := reply.read1(_PIECE_BYTES, decode_content=False)):
            lines += piece
            if len(lines) > limit:
                raise too_large(limit)
    except _BROKEN:
        raise _cut_short() from None
    return bytes(lines)


def read_if_small(connection: OriginConnection, seconds: float = 1.0) -> bytes:
    """Read a body that is not needed, if it is small and prompt, so that the connection can be used again."""
    connection.allowance.deadline = connection.allowance.deadline.within(seconds)
    try:
        return read_body(connection.reply, _SMALL_BODY_BYTES)
    except CheckFailed:
        return b""


def too_large(limit: int) -> CheckFailed:
    return CheckFailed("too_large", f"The reply is over the limit of {limit / MB:g} MB. Ask for a smaller one.")


def _cut_short() -> CheckFailed:
    return CheckFailed("incomplete", "The reply was cut short before its end.")


def _inflate(body: bytes, content_encoding: str, limit: int, before_large: Callable[[], None]) -> bytes:
    codings = content_encoding.lower().replace(",", " ").split()
    if len(codings) > _CODINGS or "zstd" in codings or "compress" in codings:
        raise CheckFailed("unreadable", f"The reply is compressed in a way not asked for ({ACCEPT_ENCODING}).")
    try:
        # As in a browser, a coding that means nothing, such as "none" or "utf-8", is passed over.
        for coding in reversed(codings):
            if coding in ("gzip", "x-gzip"):
                body = _joined(_gunzip(body), limit, before_large)
            elif coding == "deflate":
                wrapped = body[:1] != b"" and body[0] & 0x0F == 8 and int.from_bytes(body[:2]) % 31 == 0
                body = _joined(_unzip(body, zlib.MAX_WBITS if wrapped else -zlib.MAX_WBITS), limit, before_large)
            elif coding == "br":
                body = _joined(_unbrotli(body), limit, before_large)
    except (zlib.error, brotli.error):  # type: ignore[misc]
        raise CheckFailed("unreadable", "The reply is not compressed as its Content-Encoding says.") from None
    return body


def _joined(pieces: Iterator[bytes], limit: int, before_large: Callable[[], None]) -> bytes:
    kept, size = [], 0
    for piece in pieces:
        kept.append(piece)
        size += len(piece)
        if size > limit:
            raise too_large(limit)
        if size > LARGE_PAGE_BYTES:
            before_large()
    return b"".join(kept)


def _gunzip(data: bytes) -> Iterator[bytes]:
    for _ in range(_GZIP_MEMBERS):
        data = yield from _unzip(data, 16 + zlib.MAX_WBITS)
        if not data.startswith(_GZIP_MAGIC):
            return
    raise CheckFailed("unreadable", f"The reply is made of more than {_GZIP_MEMBERS} gzip streams.")


def _unzip(data: bytes, window: int) -> Generator[bytes, None, bytes]:
    """Yield one stream in pieces, and return what follows it."""
    stream = zlib.decompressobj(window)
    while not stream.eof:
        yield (piece := stream.decompress(data, _PIECE_BYTES))
        data = stream.unconsumed_tail
        if not piece and not stream.eof:
            raise _cut_short()
    return stream.unused_data


def _unbrotli(data: bytes) -> Iterator[bytes]:
    stream = brotli.Decompressor()
    while not stream.is_finished():
        yield (piece := stream.process(data, output_buffer_limit=_PIECE_BYTES))
        data = b""
        if not piece and not stream.is_finished():
            raise _cut_short()
