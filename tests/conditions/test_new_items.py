"""`new_items` on lists, arrays and feeds."""

import pytest

from tests.conditions.watching import XML, Watching, after
from wakewhen.model import limits
from wakewhen.model.errors import CheckFailed

FEED = {"type": "new_items"}
LIST = {**FEED, "selector": "li"}
ARRAY = {**FEED, "path": "$"}


def numbered(*numbers):
    return [{"id": number} for number in numbers]


def rss(*items):
    channel = "".join(f"<item>{item}</item>" for item in items)
    return f"<rss xmlns:atom='urn:a' xmlns:media='urn:m'><channel><title>News</title>{channel}</channel></rss>"


def atom(*entries):
    body = "".join(f"<entry>{entry}</entry>" for entry in entries)
    return f"<?xml version='1.0'?><feed xmlns='http://www.w3.org/2005/Atom' xml:base='/blog/'>{body}</feed>"


@pytest.mark.parametrize(
    ("condition", "body", "keyed_by"),
    [
        (ARRAY, [{"uuid": "a", "id": 1, "key": 1}, {"uuid": "b", "id": 2, "key": 2}], "id"),
        (ARRAY, [{"id": 1, "GUID": "a"}, {"id": 1, "GUID": "b"}], "GUID"),
        (ARRAY, [{"CountyId": 7, "UniqueId": "a"}, {"CountyId": 7, "UniqueId": "b"}], "UniqueId"),
        (
            ARRAY,
            [{"number": 1, "node_id": "a", "paid": 1}, {"number": 2, "node_id": "b", "paid": 2}],
            "node_id, number",
        ),
        (ARRAY, [{"aId": 1, "bId": 1}, {"aId": 1, "bId": 2}, {"aId": 2, "bId": 1}], "aId, bId"),
        (ARRAY, [{"id": None, "url": "/a"}, {"id": 2, "url": "/b"}], "link"),
        (ARRAY, [{"url": "/a", "n": 1}, {"url": "/a", "n": 2}], "content"),
        (ARRAY, ["a", "b"], "content"),
        ({**ARRAY, "key": "meta.ref"}, [{"id": 1, "meta": {"ref": 1}}], "meta.ref"),
        (LIST, "<li id=p907><a href=/a>a</a><li id=p411><a href=/b>b</a>", "id"),
        (LIST, "<li data-job-id=9>a<li data-job-id=4>b", "data-job-id"),
        (LIST, "<li id=row-0><a href=/a>a</a><li id=row-1><a href=/b>b</a>", "link"),
        (LIST, "<li data-test-id=card><a href=/a>a</a>", "link"),
        (LIST, "<li id=ember71><a href=/a>a</a><li id=ember94><a href=/b>b</a>", "link"),
        (LIST, "<li><a href=/all>a</a><li><a href=/all>b</a>", "content"),
        (FEED, rss("<guid>1</guid><link>/a</link>", "<guid>2</guid><link>/b</link>"), "guid"),
        (FEED, rss("<guid>1</guid><link>/a</link>", "<guid>1</guid><link>/b</link>"), "link"),
        (FEED, atom("<id>urn:1</id>"), "id"),
    ],
)
def test_the_first_list_settles_how_items_are_known(condition, body, keyed_by):
    watch = Watching(condition)
    for _ in range(2):
        reading = watch.check(body)
        assert (reading.holds, reading.keyed_by) == (False, keyed_by)
        assert watch.codes == (["weak_key"] if keyed_by == "content" else [])
    assert (watch.loads, watch.writes) == (0, 1)


def test_reordered_edited_or_briefly_missing_items_are_not_new():
    watch = Watching(ARRAY)
    for body in (numbered(1, 2), numbered(2, 1), [{"id": "1", "views": 9}], [], numbered(1, 2), numbered(1, 2)):
        assert watch.check(body).holds is False
    assert watch.writes == 1
    reading = watch.check(numbered(3, 1, 3))
    assert (reading.value, reading.details) == (3, {"added": [{"id": 3}], "addedCount": 1})


def test_the_scheme_stays_when_a_later_list_would_choose_another():
    first = [{"aId": 1, "bId": 1, "cId": 0}, {"aId": 2, "bId": 2, "cId": 0}]
    reading = after(ARRAY, first, [{**item, "id": index, "cId": index} for index, item in enumerate(first)])
    assert (reading.holds, reading.keyed_by) == (False, "aId, bId")


@pytest.mark.parametrize(
    ("condition", "empty", "full"),
    [
        (ARRAY, [], numbered(1)),
        ({**FEED, "path": "jobs"}, {}, {"jobs": numbered(1)}),
        ({**FEED, "path": "jobs"}, {"jobs": None}, {"jobs": numbered(1)}),
        (LIST, "<p>No jobs", "<li>Chef"),
        (FEED, rss(), rss("<title>One</title>")),
    ],
)
def test_the_first_items_of_an_empty_list_are_new(condition, empty, full):
    assert after(condition, empty, empty, full).details["addedCount"] == 1


def test_a_blank_page_is_no_baseline():
    watch = Watching(LIST)
    assert [watch.check(page).holds for page in ("<script></script>", "<li>a", "", "<li>a")] == [
        None,
        False,
        None,
        False,
    ]


def test_held_items_stay_new_and_filtered_ones_do_not():
    watch = Watching({**ARRAY, "contains": "python"})
    chef, lead = {"id": 2, "t": "Chef"}, {"id": 3, "t": {"name": "Python lead"}}
    watch.check([{"id": 1, "t": "Python dev"}])
    for _ in range(2):
        assert watch.check([chef, lead], report=False).details["added"] == [lead]
    assert watch.writes == 2
    assert watch.check([{**chef, "t": "Python chef"}, lead]).details["added"] == [lead]
    assert watch.check([chef, lead]).holds is False


@pytest.mark.parametrize(
    ("fields", "added"),
    [
        ({"contains": "RUST"}, ["Rust 2"]),
        ({"contains": "Rust", "ignore_case": False}, ["Rust 2"]),
        ({"regex": "^rust"}, []),
        ({"regex": "^rust", "ignore_case": True}, ["Rust 2"]),
        ({"contains": "rust", "regex": r"\d"}, ["Rust 2"]),
    ],
)
def test_filters_keep_only_matching_items(fields, added):
    reading = after({**LIST, **fields}, "<li>old", "<li>Rust 2<li>trust<li>Go 1")
    assert [item["text"] for item in reading.details.get("added", [])] == added


@pytest.mark.parametrize(
    ("item", "url"),
    [
        ("<li>Oak", None),
        ("<li><a href='#'></a><a href='oak'>Oak</a>", "https://shop.example/dir/oak"),
        ("<li><a href=/trees></a><h3><a href=/oak>Oak</a></h3>", "https://shop.example/oak"),
        ("<a href=/oak><li>Oak</li></a>", "https://shop.example/oak"),
    ],
)
def test_an_element_is_reported_with_its_link(item, url):
    assert after(LIST, "<li>Elm", item).details["added"] == [{"text": "Oak", "url": url}]


def test_a_tracking_parameter_makes_no_new_link():
    assert after(LIST, "<li><a href='/a?utm_id=1&p=2'>a</a>", "<li><a href='/a?p=2&utm_id=7'>b</a>").holds is False


def test_a_key_may_be_an_attribute_inside_the_item():
    assert after({**LIST, "key": "data-sku"}, "<li><b data-sku=1>$5</b>", "<li><b data-sku=1>$4</b>").holds is False


def test_a_key_that_no_item_has_is_pointed_out():
    watch = Watching({**ARRAY, "key": "ref"})
    watch.check(numbered(1))
    assert "no_match" in watch.codes


@pytest.mark.parametrize(
    ("path", "body", "added"),
    [
        ("groups[*].rows", {"groups": [{"rows": [1]}, {"rows": [2]}]}, [1, 2]),
        ("rows[*]", {"rows": [[1, 2]]}, [[1, 2]]),
        ("rows[?(@.open)]", {"rows": [{"open": 1}, {}]}, [{"open": 1}]),
        ("versions", {"versions": {"1.0": "a"}}, [{"key": "1.0", "value": "a"}]),
    ],
)
def test_a_path_may_gather_its_items(path, body, added):
    assert after({**FEED, "path": path}, {}, body).details["added"] == added


RDF = """<rdf:RDF xmlns:rdf='urn:r' xmlns='http://purl.org/rss/1.0/'><channel/>
    <item rdf:about='x'><title>Two &amp; more</title><link>https://shop.example/blog/2</link></item></rdf:RDF>"""


@pytest.mark.parametrize(
    "feed",
    [
        rss("<title><![CDATA[Two & more]]></title><link>https://shop.example/blog/2</link>"),
        rss("<media:title>No</media:title><atom:link href='/no'/><title>Two & more</title><link> /blog/2 </link>"),
        rss("<title>Two&nbsp;&amp;#38; more</title><guid>https://shop.example/blog/2</guid>"),
        rss("<description>&lt;p>Two &amp;amp; more&lt;/p></description><enclosure url='/blog/2'/>"),
        atom("<title type='html'>&lt;b>Two&lt;/b> &amp;amp; more</title><link rel='edit' href='no'/><link href='2'/>"),
        atom("<source><title>No</title><link href='no'/></source><title>Two &amp; more</title><link href='2'/>"),
        "\n\n" + atom("<title type='xhtml'><div>Two <b>&amp;</b> more</div></title><link rel='alternate' href='2'/>"),
        RDF,
    ],
)
@pytest.mark.parametrize("media_type", [XML, "text/html", ""])
def test_a_feed_entry_is_its_title_and_its_own_link(feed, media_type):
    reading = after(FEED, rss(), feed, media_type=media_type)
    assert reading.details["added"] == [{"text": "Two & more", "url": "https://shop.example/blog/2"}]


def test_a_json_feed_entry_has_its_title_and_link_too():
    feed = {"version": "https://jsonfeed.org/version/1.1", "items": []}
    entry = {"id": "2", "title": "Two", "url": "/2"}
    added = after(FEED, feed, {**feed, "items": [entry]}).details["added"]
    assert added == [{**entry, "text": "Two", "url": "https://shop.example/2"}]


def test_a_feed_filter_searches_words_and_not_markup():
    entries = [
        "<title>A</title><description><![CDATA[<a href='/python'>Snakes</a>]]></description><link>/python</link>",
        "<title>B</title><description><![CDATA[On <b>Py</b>thon]]></description>",
        "<title>C</title><category>python</category>",
    ]
    added = after({**FEED, "contains": "python"}, rss(), rss(*entries)).details["added"]
    assert [entry["text"] for entry in added] == ["B", "C"]


def test_a_sitemap_is_a_list_of_links():
    maps = [f"<urlset><url><loc>https://a.example/</loc><lastmod>{day}</lastmod></url></urlset>" for day in "12"]
    reading = after({**FEED, "selector": "url"}, *maps, media_type=XML)
    assert (reading.holds, reading.keyed_by) == (False, "link")


def test_a_page_that_is_no_feed_is_unknown():
    watch = Watching(FEED)
    assert (watch.check("<p>Blog").holds, watch.codes) == (None, ["no_match"])


def test_the_longest_list_works_and_the_oldest_items_are_forgotten():
    watch = Watching(ARRAY)
    watch.check(numbered(*range(limits.ITEMS)))
    assert watch.check(numbered(*range(1, limits.ITEMS + 1))).details["added"] == numbered(limits.ITEMS)
    assert watch.check(numbered(0, 1)).details["added"] == numbered(0)
    with pytest.raises(CheckFailed) as failed:
        watch.check(numbered(*range(limits.ITEMS + 1)))
    assert failed.value.failure.code == "too_large"


def test_many_new_items_are_counted_and_cut():
    reading = after(ARRAY, [], numbered(*range(5000)))
    assert (reading.details["addedCount"], reading.truncated) == (5000, True)
    assert reading.details["added"] == numbered(*range(len(reading.details["added"])))
    assert len(reading.details["added"]) > 100
