"""Fetches take turns at a host, and for room for a large body."""

import gzip
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import brotli
import pytest

from tests.served import eventually
from wakewhen.model.errors import Refusal
from wakewhen.model.limits import MB
from wakewhen.net.http import turns
from wakewhen.net.http.turns import LARGE_BODIES_PER_USER, REQUESTS_PER_HOST, REQUESTS_PER_HOST_AND_USER
from wakewhen.net.ports import Fetch
from wakewhen.schedules.fairness import Requester, working_for

HOG, OTHER = (Requester("acme", user, urgent=False, can_wait=True) for user in ("hog", "other"))
WAITING = Requester("acme", "hog")


@pytest.fixture
def release():
    return threading.Event()


@pytest.fixture
def start(web, release):
    def check(requester, url, seconds=20, then=lambda: None):
        with working_for(requester):
            page = web.fetch(Fetch(url, seconds=seconds))
            then()
            return page.status

    with ThreadPoolExecutor(40) as threads:
        yield lambda *arguments, **options: threads.submit(check, *arguments, **options)
        release.set()


def held(site, release, **reply):
    return site.handle("/held", lambda exchange: release.wait() and exchange.reply(**reply))


def test_one_users_requests_to_a_host_are_capped_and_hold_up_nobody_else(start, release, site, other_site):
    fetches = [start(HOG, held(site, release)) for _ in range(20)]
    eventually(lambda: len(site.requests) >= REQUESTS_PER_HOST_AND_USER)
    for requester, url in ((OTHER, site.serve("/")), (WAITING, site.url()), (HOG, other_site.serve("/"))):
        assert start(requester, url).result(10) == 200
    assert sum(request.path == "/held" for request in site.requests) == REQUESTS_PER_HOST_AND_USER
    release.set()
    assert {fetch.result() for fetch in fetches} == {200}


def test_waiting_for_a_turn_is_not_the_sites_timeout(start, release, site, monkeypatch):
    monkeypatch.setattr(turns, "LONGEST_WAIT_SECONDS", 1.2)
    for _ in range(REQUESTS_PER_HOST):
        start(WAITING, held(site, release))
    eventually(lambda: len(site.requests) == REQUESTS_PER_HOST)
    scheduled = start(OTHER, site.serve("/"), seconds=1)
    assert isinstance(start(WAITING, site.url()).exception(), Refusal)
    release.set()
    assert scheduled.result() == 200


def test_requests_that_are_queued_when_a_host_says_429_are_not_sent(start, release, site):
    url = held(site, release, status=429, headers={"Retry-After": "600"})
    fetches = [start(HOG, url) for _ in range(20)]
    eventually(lambda: len(site.requests) >= REQUESTS_PER_HOST_AND_USER and all(each.running() for each in fetches))
    time.sleep(0.2)
    release.set()
    assert {fetch.exception().failure.retry_after for fetch in fetches} == {600}
    assert len(site.requests) == REQUESTS_PER_HOST_AND_USER


def chunked(exchange):
    exchange.write(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n%x\r\n" % (2 * MB))
    exchange.write(b"x" * 2 * MB + b"\r\n0\r\n\r\n")


@pytest.mark.parametrize(
    "answer",
    [
        lambda exchange: exchange.reply(b"x" * 2 * MB),
        lambda exchange: exchange.reply(gzip.compress(b"x" * 2 * MB), headers={"Content-Encoding": "gzip"}),
        lambda exchange: exchange.reply(brotli.compress(b"x" * 2 * MB, quality=1), headers={"Content-Encoding": "br"}),
        chunked,
    ],
)
def test_only_a_few_large_bodies_are_held_at_once(start, release, site, answer):
    url, holding = site.handle("/feed", answer), []
    fetches = [start(HOG, url, then=lambda: holding.append(1) or release.wait()) for _ in range(15)]
    eventually(lambda: len(site.requests) >= 15 and len(holding) >= LARGE_BODIES_PER_USER)
    assert [start(OTHER, url).result(10), start(HOG, site.serve("/small")).result(10)] == [200, 200]
    assert len(holding) == LARGE_BODIES_PER_USER
    release.set()
    assert {fetch.result() for fetch in fetches} == {200}
