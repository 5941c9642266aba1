"""A new connection resumes the last TLS session, for as long as its certificate's verification stays good."""

import ssl
import time
from datetime import UTC, datetime, timedelta

import pytest
import trustme

from tests.net.loopback import failure_of
from tests.site import Site
from wakewhen.net.http import tls_sessions
from wakewhen.net.http.tls_sessions import SESSION_SECONDS
from wakewhen.net.ports import Fetch


def resumed(web, site, host="127.0.0.1"):
    site.handle("/", lambda exchange: exchange.reply(str(exchange.connection.session_reused)))
    body = web.fetch(Fetch(site.url("/", host))).body
    web.close()
    return body == b"True"


def later(monkeypatch, seconds):
    monkeypatch.setattr(tls_sessions, "time", lambda: time.time() + seconds)


@pytest.mark.parametrize("version", [ssl.TLSVersion.TLSv1_2, ssl.TLSVersion.TLSv1_3])
def test_later_connections_resume(web, ca, version):
    with Site(ca) as site:
        site.context.maximum_version = version
        assert [resumed(web, site) for _ in range(3)] == [False, True, True]


def test_a_session_is_only_for_the_name_that_was_verified(web, ca):
    with Site(ca, ["127.0.0.1"]) as site:
        resumed(web, site)
        assert "mismatch" in failure_of(web.fetch, Fetch(site.url("/", "localhost"))).message


def test_resuming_does_not_put_off_the_next_verification(web, ca, monkeypatch):
    with Site(ca) as site:
        resumed(web, site)
        later(monkeypatch, SESSION_SECONDS - 60)
        assert resumed(web, site)
        later(monkeypatch, SESSION_SECONDS + 60)
        assert not resumed(web, site)


def test_a_session_ends_when_its_certificate_expires(web, ca, monkeypatch):
    with Site(ca, not_after=datetime.now(UTC) + timedelta(minutes=10)) as site:
        resumed(web, site)
        later(monkeypatch, 11 * 60)
        assert not resumed(web, site)


def test_a_site_that_does_not_know_the_session_is_verified_in_full(web, ca):
    with Site(ca) as site:
        resumed(web, site)
        site.context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        trustme.CA().issue_cert("127.0.0.1").configure_cert(site.context)
        assert "issuer" in failure_of(web.fetch, Fetch(site.url())).message
