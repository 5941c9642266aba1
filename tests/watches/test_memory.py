"""The service collects garbage seldom, so a check must free a page's body by reference counts alone."""

import gc
import gzip
import tracemalloc

import pytest

SIZE = 500_000
BODY = b"<p>" + b"word " * (SIZE // 5)
HEAD = b"HTTP/1.1 200 OK\r\nConnection: close\r\n"
REPLIES = {
    "unreadable": HEAD + b"Content-Type: application/json\r\n\r\n" + BODY,
    "incomplete": HEAD + b"Content-Length: %d\r\n\r\n" % (2 * SIZE) + BODY,
    "incomplete chunks": HEAD + b"Transfer-Encoding: chunked\r\n\r\n%x\r\n%b\r\n" % (len(BODY), BODY),
    "incomplete gzip": HEAD + b"Content-Encoding: gzip\r\n\r\n" + gzip.compress(BODY)[:-9],
    "too_large": HEAD + b"Content-Encoding: gzip\r\n\r\n" + gzip.compress(BODY * 25),
}


@pytest.mark.parametrize("reply", REPLIES)
def test_a_failed_check_leaves_no_body_for_the_collector(world, reply):
    def answer(exchange):
        exchange.write(REPLIES[reply])
        exchange.close_connection = True

    world.site.handle("/page", answer)
    watch = world.watch()
    assert watch.first["error"]["code"] == reply.split()[0]
    gc.collect()
    gc.disable()
    tracemalloc.start()
    try:
        for _ in range(4):
            world.checker.check_now(watch.ref)
        held, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
        gc.enable()
    assert held < SIZE
