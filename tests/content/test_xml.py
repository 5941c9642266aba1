"""Selectors and text on XML."""

import pytest

from tests.conditions.watching import XML, Watching, reading_of
from wakewhen.model.errors import CheckFailed

FEED = """<?xml version="1.0"?><rss xmlns:atom="urn:a" xmlns:dc="urn:d"><channel>
    <atom:link href="/self"/><link>/home</link><Name>upper</Name><name>lower</name>
    <item><title><![CDATA[A <b> &amp; B]]></title><link>https://news.example/?a=1&b=2</link><pubDate>Mon</pubDate>
    <dc:creator>Desk</dc:creator><guid isPermaLink="false" dc:kind="k">g</guid><p>Sold <b>o</b>ut&hellip;</p>
    <undeclared:tag>loose</undeclared:tag><script>code</script></item></channel></rss>"""


def text_at(selector, **fields):
    return {"type": "selector_text", "selector": selector, "op": "changed", **fields}


@pytest.mark.parametrize(
    ("selector", "text"),
    [
        ("item > link", "https://news.example/?a=1&b=2"),
        (":root > channel > link", "/home"),
        ("title", "A <b> &amp; B"),
        ("pubDate", "Mon"),
        ("name", "lower"),
        ("Name", "upper"),
        *[(spelling, "Desk") for spelling in ("dc|creator", r"dc\:creator", "creator", "item > dc|*")],
        ("atom|creator", None),
        ("guid[isPermaLink='false']", "g"),
        ("undeclared|tag", "loose"),
        ("p", "Sold out…"),
        ("script", "code"),
    ],
)
def test_selectors_follow_the_xml(selector, text):
    assert reading_of(text_at(selector), FEED, "text/html").value == text


def test_a_prefix_that_is_not_declared_is_found_beside_a_longer_one_that_is():
    feed = '<rss xmlns:dcterms="urn:t"><channel><item><dc:creator>Desk</dc:creator></item></channel></rss>'
    assert reading_of(text_at("dc|creator"), feed, XML).value == "Desk"


@pytest.mark.parametrize(
    ("selector", "attribute", "value"),
    [("atom|link", "href", "https://shop.example/self"), ("guid", "isPermaLink", "false"), ("guid", "dc:kind", "k")],
)
def test_attributes_are_read(selector, attribute, value):
    assert reading_of(text_at(selector, attribute=attribute), FEED, XML).value == value


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ("<?xml version='1.0' encoding='ISO-8859-1'?><a><b>café</b><b>noir</b></a>".encode("latin1"), "café noir"),
        ("<?xml version='1.0' encoding='UTF-16'?><a>café</a>".encode("utf-16"), "café"),
        (b"<a>x\x0by</a><!-- cached --><script>ad</script>", "xy"),
        (b"<a><b>one<br>two</b><c> R&amp;D</c></a>", "onetwo R&D"),
        (b"<a>&#xD800;&#1;&#146;</a>", "\ufffd’"),
        (b"<!-- a > b --><?style x?><!DOCTYPE a SYSTEM 'a.dtd'><a>x<!-- y --><?z z?>z</a>", "xz"),
        (b"<a xmlns='urn:a' xmlns:b='urn:a'><c>one</c></a><a>two</a>", "one"),
        (b"<!DOCTYPE a [<!ENTITY e 'expanded'>]><a>&e;</a>", "&e;"),
    ],
)
def test_sloppy_xml_is_read_and_entities_are_not_expanded(body, text):
    assert reading_of({"type": "content_changed"}, body, XML).value == text


@pytest.mark.parametrize(
    ("body", "code"),
    [
        ("<rss><channel><item>half", "unreadable"),
        ("Service unavailable", "unreadable"),
        ("", "unreadable"),
        pytest.param("<a>" * 5000 + "</a>" * 5000, "too_complex", id="deep"),
    ],
)
def test_broken_xml_fails_the_check(body, code):
    with pytest.raises(CheckFailed) as failed:
        reading_of(text_at("item"), body, XML)
    assert failed.value.failure.code == code


def test_an_element_without_a_prefix_keeps_its_name_though_a_prefix_has_its_namespace():
    feed = "<feed xmlns='urn:a' xmlns:atom='urn:a'><entry><title>One</title></entry></feed>"
    assert reading_of(text_at("entry > title"), feed, XML).value == "One"
    assert reading_of(text_at("atom|title"), feed, XML).value is None


def test_an_ignored_element_is_quiet():
    watch = Watching({"type": "content_changed"}, ignore=[{"selector": "lastBuildDate"}])
    pages = [f"<rss><lastBuildDate>{day}</lastBuildDate><item>a</item></rss>" for day in "12"]
    assert [watch.check(page, XML).holds for page in pages] == [False, False]
