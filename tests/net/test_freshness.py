import pytest

from tests.net.loopback import failure_of
from wakewhen.model.limits import ETAG_CHARS
from wakewhen.net.ports import Fetch

NOW = "Sat, 02 Jan 2027 09:00:00 GMT"
NOW_IN_HEX = "6b38bc90"
EARLIER = "Sat, 02 Jan 2027 08:59:50 GMT"


def test_an_unchanged_page_is_a_304_that_keeps_its_validators(web, site):
    url = site.serve("/", "one", headers={"ETag": 'W/"1"', "Date": NOW, "Last-Modified": EARLIER})
    validators = web.fetch(Fetch(url)).validators
    page = web.fetch(Fetch(url, validators=validators))
    assert (page.status, page.body, page.validators) == (304, b"", validators)
    assert site.requests[1].headers["If-Modified-Since"] == EARLIER
    site.serve("/", "two", headers={"ETag": 'W/"2"'})
    assert web.fetch(Fetch(url, validators=validators)).body == b"two"


def test_validators_go_only_to_the_final_url_that_gave_them(web, site):
    for path in ("/v1", "/v2"):
        site.serve(path, path, headers={"ETag": '"same"'})
    url = site.serve("/latest", status=302, headers={"Location": "/v1"})
    validators = web.fetch(Fetch(url)).validators
    assert web.fetch(Fetch(url, validators=validators)).status == 304
    site.serve("/latest", status=302, headers={"Location": "/v2"})
    assert web.fetch(Fetch(url, validators=validators)).body == b"/v2"
    assert [request.path for request in site.requests if request.headers["If-None-Match"]] == ["/v1"]


def test_a_304_that_was_not_asked_for_is_a_failure(web, site):
    assert failure_of(web.fetch, Fetch(site.serve("/", status=304))).code == "unreadable"


@pytest.mark.parametrize(
    ("headers", "kept"),
    [
        ({"ETag": "e" * ETAG_CHARS}, ("e" * ETAG_CHARS, None)),
        ({"ETag": "e" * (ETAG_CHARS + 1)}, None),
        ({"ETag": '"é"'}, None),
        ({"Last-Modified": EARLIER}, (None, EARLIER)),
        ({"Last-Modified": NOW}, None),
        ({"Last-Modified": NOW, "Date": EARLIER}, None),
        ({"Last-Modified": NOW, "ETag": '"hash"'}, ('"hash"', None)),
        ({"Last-Modified": NOW, "ETag": f'W/"{NOW_IN_HEX}-1f"'}, None),
        ({"Last-Modified": "Thu, 01 Jan 2015 00:00:00 GMT", "Date": None}, (None, "Thu, 01 Jan 2015 00:00:00 GMT")),
        ({"Last-Modified": "yesterday"}, None),
        ({"Last-Modified": "Sat, 02 Jan 99999999999 09:00:00 GMT"}, None),
    ],
)
def test_only_validators_that_fit_and_cannot_hide_a_change_are_kept(web, site, headers, kept):
    validators = web.fetch(Fetch(site.serve("/", "x", headers={"Date": NOW, **headers}))).validators
    assert (validators and (validators.etag, validators.last_modified)) == kept


@pytest.mark.parametrize(
    ("value", "seconds"),
    [
        ("120", 120),
        ("1.5", 1.5),
        ("Sat, 02 Jan 2027 09:05:00 GMT", 300),
        ("Sat Jan  2 09:05:00 2027", 300),
        (EARLIER, 0),
        *((value, None) for value in (None, "soon", "-5", "nan", "inf", "²")),
    ],
)
def test_retry_after_is_read_in_both_forms(web, site, value, seconds):
    headers = {"Date": NOW, "Retry-After": value}
    failure = failure_of(web.fetch, Fetch(site.serve("/", "Slow down", 429, headers=headers)))
    assert (failure.code, failure.retry_after) == ("rate_limited", seconds)
    assert web.fetch(Fetch(site.serve("/", "Back soon", 503, headers=headers))).retry_after == seconds
    assert web.fetch(Fetch(site.serve("/", "Too fast", 403, headers=headers))).retry_after == seconds


def test_a_304_replaces_the_validators_that_it_brings(web, site):
    url = site.serve("/", "one", headers={"ETag": '"1"', "Date": NOW, "Last-Modified": EARLIER})
    validators = web.fetch(Fetch(url)).validators
    site.serve("/", status=304, headers={"ETag": '"2"', "Date": NOW})
    renewed = web.fetch(Fetch(url, validators=validators)).validators
    assert (renewed.etag, renewed.last_modified) == ('"2"', EARLIER)
