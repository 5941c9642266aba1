import gzip
import tracemalloc
import zlib

import brotli
import pytest

from tests.net.loopback import failure_of
from wakewhen.model.limits import MB, PAGE_BYTES
from wakewhen.net.ports import Fetch

TEXT = b"".join(b"<p>line %d</p>" % number for number in range(40_000))
PACKERS = {
    "gzip": ("gzip", lambda data: gzip.compress(data, 1)),
    "deflate": ("deflate", lambda data: zlib.compress(data, 1)),
    "bare deflate": ("Deflate", lambda data: zlib.compress(data, 1, -zlib.MAX_WBITS)),
    "brotli": ("br", lambda data: brotli.compress(data, quality=1)),
    "two members": ("x-gzip", lambda data: gzip.compress(data[:1000], 1) + gzip.compress(data[1000:], 1)),
    "twice": ("gzip, br", lambda data: brotli.compress(gzip.compress(data, 1), quality=1)),
}
packers = pytest.mark.parametrize(("coding", "pack"), PACKERS.values(), ids=PACKERS)


def packed(site, body, coding):
    return Fetch(site.serve("/", body, headers={"Content-Encoding": coding}))


@packers
def test_a_compressed_body_is_inflated(web, site, coding, pack):
    assert web.fetch(packed(site, pack(TEXT), coding)).body == TEXT


@packers
@pytest.mark.parametrize("end", [-1, -9, 3000])
def test_a_compressed_body_cut_short_is_incomplete(web, site, coding, pack, end):
    assert failure_of(web.fetch, packed(site, pack(TEXT)[:end], coding)).code == "incomplete"


@packers
def test_the_limit_is_on_inflated_bytes(web, site, coding, pack):
    assert len(web.fetch(packed(site, pack(bytes(PAGE_BYTES)), coding)).body) == PAGE_BYTES
    assert failure_of(web.fetch, packed(site, pack(bytes(PAGE_BYTES + 1)), coding)).code == "too_large"


@pytest.mark.parametrize("name", ["gzip", "brotli"])
def test_a_bomb_is_refused_in_bounded_memory(web, site, name):
    coding, pack = PACKERS[name]
    request = packed(site, pack(bytes(100 * MB)), coding)
    tracemalloc.start()
    try:
        assert failure_of(web.fetch, request).code == "too_large"
        assert tracemalloc.get_traced_memory()[1] < 3 * PAGE_BYTES
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("body", "coding", "expected"),
    [
        (b"plain", "identity", b"plain"),
        (b"plain", "UTF-8", b"plain"),
        (b"", "gzip", b""),
        (gzip.compress(b"plain", mtime=0) + b"\n<!-- 0.2 s -->", "gzip", b"plain"),
    ],
)
def test_what_a_browser_forgives_is_forgiven(web, site, body, coding, expected):
    assert web.fetch(packed(site, body, coding)).body == expected


@pytest.mark.parametrize("coding", ["gzip", "br", "zstd", "gzip, gzip, gzip, gzip"])
def test_a_body_that_cannot_be_inflated_is_unreadable(web, site, coding):
    assert failure_of(web.fetch, packed(site, b"<html>not compressed at all</html>", coding)).code == "unreadable"


def test_a_body_of_countless_empty_streams_is_unreadable(web, site):
    assert failure_of(web.fetch, packed(site, gzip.compress(b"") * 50_000, "gzip")).code == "unreadable"
