"""The loopback site, in a process of its own. A URL says how it is to be answered, and every answer is logged."""

import asyncio
import gzip
import json
import socket
import ssl
import time
import urllib.request
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import count
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeAlias

import trustme

from benchmarks import files
from benchmarks.pages import Page
from benchmarks.processes import forked

Behaviour: TypeAlias = Literal["etag", "same", "comment", "text"]
"""It has an ETag and never changes; has none; differs each time in a comment; or differs in its text as well."""
Content: TypeAlias = Literal["page", "small", "product", "feed", "json", "pdf"]
Render: TypeAlias = Callable[[int, int], bytes]
"""From the number in its text and the number in its comment to a body."""

MEDIA_TYPES = {"feed": "application/rss+xml", "json": "application/json", "pdf": "application/pdf"}
SIZED: dict[str, Callable[[int, int, int], bytes]] = {
    "table": files.table,
    "feed": files.feed,
    "json": files.json_list,
    "pdf": files.pdf,
}
OPENSSL_SETTINGS = """openssl_conf = start
[start]
ssl_conf = ssl
[ssl]
system_default = tls
[tls]
Groups = X25519:P-256:P-384
"""
"""OpenSSL's usual order. A machine that prefers another key exchange would make every client do two."""

SMALL_PAGE = Page.of(b"<html><body><h1>Desk lamp</h1></body></html>")
FILLER = "".join(f"X-Filler-{n}: {'0123456789' * 4}\r\n" for n in range(10))
"""Real replies have about this many headers that a watcher must read past."""


class Link(NamedTuple):
    name: str
    tls: bool
    kept: bool
    resumes: bool = True
    """Whether the site lets a client resume a TLS session, as most do."""


NEW = Link("HTTP, a new connection for each check", tls=False, kept=False)
KEPT = Link("HTTP, the connection kept", tls=False, kept=True)
NEW_TLS = Link("TLS, a new connection for each check", tls=True, kept=False)
NEW_FULL_TLS = Link("TLS, a new connection for each check, to a site that resumes no session", True, False, False)
KEPT_TLS = Link("TLS, the connection kept", tls=True, kept=True)


class Hit(NamedTuple):
    path: str
    time: float
    status: int
    is_first: bool
    """On its connection."""


@dataclass(frozen=True)
class Site:
    counts: Mapping[Content, int]
    port: int
    tls_port: int
    full_tls_port: int
    ca_file: Path
    tls_environment: Mapping[str, str]
    """For every watcher. It trusts one authority, since two of the peers would load them all for each connection."""
    _serial: Iterator[int]

    @property
    def pages(self) -> int:
        return self.counts["page"]

    def urls(
        self,
        how_many: int,
        behaviour: Behaviour,
        link: Link,
        small: bool = False,
        delay: float = 0,
        content: Content = "page",
        repeats: int = 1,
    ) -> list[str]:
        """All different, and going round the pages. A text that changes is first served `repeats` times."""
        tls_port = self.tls_port if link.resumes else self.full_tls_port
        origin = f"https://127.0.0.1:{tls_port}" if link.tls else f"http://127.0.0.1:{self.port}"
        content = "small" if small else content
        manner = f"{behaviour}/{'kept' if link.kept else 'closed'}/{delay}/{repeats}/{content}"
        return [f"{origin}/{manner}/{n % self.counts[content]}/{next(self._serial)}" for n in range(how_many)]

    def rounds(self, at_least: int, content: Content = "page") -> int:
        """A number of watches in which every page has the same weight."""
        return -(-at_least // self.counts[content]) * self.counts[content]

    def sized_url(self, content: str, size: int) -> str:
        """One of SIZED, with this many rows, entries, items or pages."""
        return f"http://127.0.0.1:{self.port}/sized/{content}/{size}"

    def json_url(self, size: int) -> str:
        return f"http://127.0.0.1:{self.port}/json/{size}"

    def hits(self) -> list[Hit]:
        """Since this was last called."""
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(f"http://127.0.0.1:{self.port}/hits") as reply:
            return [Hit(*hit) for hit in json.load(reply)]


@cache
def issues(size: int) -> bytes:
    """A tool's result: JSON of about this size."""
    issue = {"title": "The lamp flickers", "state": "open", "labels": ["bug", "lamp"], "body": "It goes on. " * 30}
    return json.dumps({"issues": [{"id": n, **issue} for n in range(max(size // 460, 1))]}).encode()


@cache
def sized(content: str, size: int) -> bytes:
    return SIZED[content](0, 0, size)


@contextmanager
def serving(pages: list[Page], products: list[Page], folder: Path) -> Iterator[Site]:
    contents: dict[Content, list[Render]] = {
        "page": [page.render for page in pages],
        "small": [SMALL_PAGE.render],
        "product": [page.render for page in products],
        "feed": [files.feed],
        "json": [files.json_list],
        "pdf": [files.pdf],
    }
    root, ca_file, settings = trustme.CA(), folder / "ca.pem", folder / "openssl.cnf"
    root.cert_pem.write_to_path(ca_file)
    settings.write_text(OPENSSL_SETTINGS)
    environment = {"SSL_CERT_FILE": str(ca_file), "OPENSSL_CONF": str(settings)}
    certificate = root.create_child_ca().issue_cert("127.0.0.1")
    contexts = [None, _tls_context(certificate, tickets=2), _tls_context(certificate, tickets=0)]
    listeners = {socket.create_server(("127.0.0.1", 0), backlog=4096): context for context in contexts}
    port, tls_port, full_tls_port = (listener.getsockname()[1] for listener in listeners)
    counts = {content: len(each) for content, each in contents.items()}
    site = Site(counts, port, tls_port, full_tls_port, ca_file, environment, count())
    with forked(lambda: asyncio.run(_Server(contents).serve(listeners))):
        # Or, should the site die, connections would hang and not be refused.
        for listener in listeners:
            listener.close()
        yield site


def _tls_context(certificate: trustme.LeafCert, tickets: int) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.set_ecdh_curve("X25519")
    context.num_tickets = tickets
    certificate.configure_cert(context)
    return context


@lru_cache(maxsize=128)
def _gzipped(body: bytes) -> bytes:
    return gzip.compress(body, compresslevel=5, mtime=0)


class _Server:
    def __init__(self, contents: Mapping[Any, list[Render]]) -> None:
        self._contents = contents
        self._served: Counter[str] = Counter()
        self._hits: list[Hit] = []

    async def serve(self, listeners: Mapping[socket.socket, ssl.SSLContext | None]) -> None:
        servers = []
        for listener, context in listeners.items():
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            servers.append(await asyncio.start_server(self._converse, sock=listener, backlog=4096, ssl=context))
        await asyncio.gather(*(server.serve_forever() for server in servers))

    async def _converse(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            for turn in count():
                head = (await reader.readuntil(b"\r\n\r\n")).decode().lower()
                path = head.split()[1]
                status, headers, body = await self._answer(path, "if-none-match" in head, is_first=not turn)
                if body and writer.get_extra_info("ssl_object") and "gzip" in head and "/pdf/" not in path:
                    headers, body = headers + "Content-Encoding: gzip\r\n", _gzipped(body)
                closes = "/closed/" in path
                headers += "Connection: close\r\n" * closes + f"Content-Length: {len(body)}\r\n" * (status != 304)
                writer.write(f"HTTP/1.1 {status} OK\r\n{FILLER}{headers}\r\n".encode() + body)
                if closes:
                    break
        except (asyncio.IncompleteReadError, OSError):
            pass
        writer.close()

    async def _answer(self, path: str, conditional: bool, is_first: bool) -> tuple[int, str, bytes]:
        match path.split("/")[1:]:
            case ["hits"]:
                hits, self._hits = self._hits, []
                return 200, "", json.dumps(hits).encode()
            case ["json", size]:
                return 200, "Content-Type: application/json\r\n", issues(int(size))
            case ["sized", content, size]:
                return 200, f"Content-Type: {MEDIA_TYPES.get(content, 'text/html')}\r\n", sized(content, int(size))
            case [behaviour, _, delay, repeats, content, index, _]:
                status = 304 if behaviour == "etag" and conditional else 200
                self._hits.append(Hit(path, time.time(), status, is_first))
                times = self._served[path]
                self._served[path] += 1
                if float(delay):
                    await asyncio.sleep(float(delay))
                media_type = MEDIA_TYPES.get(content, "text/html; charset=utf-8")
                headers = f"Content-Type: {media_type}\r\n" + 'ETag: "1"\r\n' * (behaviour == "etag")
                stock = times // int(repeats) + 1 if behaviour == "text" else 0
                comment = times if behaviour in ("comment", "text") else 0
                return status, headers, b"" if status == 304 else self._contents[content][int(index)](stock, comment)
        return 404, "", b""
