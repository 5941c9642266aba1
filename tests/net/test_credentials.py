import pytest

from tests.net.loopback import failure_of
from tests.site import Site
from wakewhen.net.ports import Fetch, Secret


def bearer(prefix):
    return Secret(prefix, "Authorization", "Bearer s3cr3t", ("s3cr3t",))


@pytest.fixture
def secure_site(ca):
    with Site(ca, ["a.example", "a.example.other.example"]) as site:
        yield site


@pytest.mark.parametrize(
    ("location", "sent"),
    [
        ("/team/next", True),
        ("/teammates", False),
        ("/team/../x", False),
        ("/team/%2e%2e/x", False),
        ("/team//%2e%2e/x", False),
        ("/team/..%2fx", False),
        ("/team/%252e%252e/x", False),
        ("/team/..\\x", False),
        ("https://a.example.other.example:{port}/team/x", False),
    ],
)
def test_each_hop_carries_the_credential_only_under_its_prefix(web, secure_site, location, sent):
    secure_site.serve("/team", status=302, headers={"Location": location.format(port=secure_site.port)})
    url = secure_site.url("/team", "a.example")
    web.fetch(Fetch(url, secret=bearer(url)))
    carried = [request.headers["Authorization"] for request in secure_site.requests]
    assert carried == ["Bearer s3cr3t", "Bearer s3cr3t" if sent else None]


@pytest.mark.parametrize("tls", [True, False])
def test_another_port_or_plain_http_gets_no_credential(web, secure_site, ca, tls):
    with Site(ca if tls else None, ["a.example"]) as other:
        secure_site.serve("/team", status=302, headers={"Location": other.url("/team", "a.example")})
        url = secure_site.url("/team", "a.example")
        web.fetch(Fetch(url, secret=bearer(url)))
    assert other.requests[0].headers["Authorization"] is None


def test_plain_http_carries_a_credential_only_to_an_allowed_host(web, site):
    url = site.url("/", "a.example")
    assert failure_of(web.fetch, Fetch(url, secret=bearer(url))).code == "credential_unavailable"
    web.fetch(Fetch(site.url(), {"authorization": "mine"}, bearer(site.url())))
    assert [request.headers.get_all("Authorization") for request in site.requests] == [["Bearer s3cr3t"]]


def test_a_page_is_not_fetched_without_the_credential_that_was_asked_for(web, site):
    for secret in (bearer(site.url("/team")), Secret(site.url(), "X-Key", "s3cr3t\n")):
        assert failure_of(web.fetch, Fetch(site.url("/other"), secret=secret)).code == "credential_unavailable"
    assert site.requests == []


def test_a_cookie_credential_joins_the_sites_cookies_and_is_not_passed_on_by_them(web, site):
    site.serve("/team/a", status=302, headers={"Location": "/team/b", "Set-Cookie": "copy=s3cr3t; Path=/"})
    site.serve("/team/b", status=302, headers={"Location": "/outside"})
    web.fetch(Fetch(site.url("/team/a"), secret=Secret(site.url("/team"), "Cookie", "id=s3cr3t", ("s3cr3t",))))
    cookies = [request.headers["Cookie"] for request in site.requests]
    assert cookies == ["id=s3cr3t", "id=s3cr3t; copy=s3cr3t", "copy=[redacted]"]


def test_an_echo_is_blanked_in_all_that_comes_back(web, site):
    site.serve("/end", "You are s3cr3t.", type="text/html; who=s3cr3t", headers={"ETag": '"s3cr3t"'})
    url = site.serve("/", status=302, headers={"Location": "/end?who=s3cr3t"})
    page = web.fetch(Fetch(url, secret=bearer(url)))
    assert (page.body, page.url) == (b"You are [redacted].", site.url("/end?who=[redacted]"))
    assert (page.content_type, page.validators) == ("text/html; who=[redacted]", None)


def test_an_echo_is_blanked_in_a_failure(web, site, other_site):
    other_site.handle("/", lambda exchange: exchange.write(b""))
    url = site.serve("/", status=302, headers={"Location": other_site.url("/", "s3cr3t.example")})
    assert "[redacted].example" in failure_of(web.fetch, Fetch(url, secret=bearer(url))).message
