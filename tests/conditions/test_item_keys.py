"""Which items `new_items` takes for the same one, and which rows belong together."""

import pytest

from tests.conditions.watching import XML, Watching, after
from wakewhen.conditions.readings import FORMAT_1_MARK

FEED = {"type": "new_items"}
LIST = {**FEED, "selector": "li"}
ARRAY = {**FEED, "path": "$"}


def rss(*items):
    return "<rss><channel>" + "".join(f"<item>{item}</item>" for item in items) + "</channel></rss>"


def entry(title, **children):
    return "".join(f"<{name}>{text}</{name}>" for name, text in {"title": title, **children}.items())


def links(*addresses):
    return "".join(f"<li><a href='{address}'>Topic {place}</a>" for place, address in enumerate(addresses))


def news(watch, body, **options):
    return [one.get("text", one) for one in watch.check(body, **options).details.get("added", [])]


@pytest.mark.parametrize("shared", [{"guid": "same"}, {"link": "/notices"}])
def test_a_key_that_turns_out_to_be_shared_hides_nothing(shared):
    watch = Watching(FEED)
    lists = [["A"], ["B", "A"], ["B", "A"], ["C", "B"], ["D"]]
    found = [news(watch, rss(*(entry(title, **shared) for title in titles))) for titles in lists]
    assert found == [[], ["B"], [], ["C"], ["D"]]


def test_a_field_that_only_looked_like_an_id_gives_way_to_a_better_one():
    one, two = {"teamId": 1, "url": "/a", "n": 1}, {"teamId": 1, "url": "/b", "n": 1}
    watch = Watching(ARRAY)
    assert [news(watch, body) for body in ([one], [two, one], [two | {"n": 2}, one])] == [[], [two], []]
    assert watch.readings[0].keyed_by == "link"


def test_one_shared_link_among_many_hides_nothing():
    watch = Watching(LIST)
    old = links("/a", "/b", "/c")
    pages = [old, old + "<li><a href=/a>Lift</a>", old + "<li><a href=/a>Water</a>"]
    assert [news(watch, page) for page in pages] == [[], ["Lift"], ["Water"]]


def test_items_with_the_same_given_key_are_one_item():
    assert after({**ARRAY, "key": "firm"}, [{"firm": "a"}], [{"firm": "a", "n": 1}, {"firm": "a"}]).holds is False


@pytest.mark.parametrize("repeat", [{"id": 1, "views": 1}, {"id": 1, "views": 2}])
def test_a_repeated_id_in_the_first_reply_does_not_make_edits_new(repeat):
    reading = after(ARRAY, [{"id": 1, "views": 1}, repeat, {"id": 2}], [{"id": 1, "views": 7}, {"id": 2, "views": 7}])
    assert (reading.holds, reading.keyed_by) == (False, "id")


def test_ids_are_taken_up_once_they_tell_items_apart():
    watch = Watching(ARRAY)
    lists = [[{"id": 1, "n": 1}, {"id": 1, "n": 2}], [{"id": 1, "n": 2}, {"id": 2}], [{"id": 1, "n": 3}, {"id": 2}]]
    assert [news(watch, body) for body in lists] == [[], [{"id": 2}], []]


@pytest.mark.parametrize(
    ("before", "now", "is_new"),
    [
        ("http://a.example/1", "https://www.A.example:443/1/", False),
        ("/t?id=1&sid=0a9c41", "/t?sid=77e0b3&id=1", False),
        ("/t?id=1&searchId=1", "/t?id=1&searchId=2", False),
        ("/t;jsessionid=A1?id=1&PHPSESSID=a", "/t;jsessionid=B2?id=1&PHPSESSID=b", False),
        ("/t?utm_source=a", "/t", False),
        ("/story?sid=71", "/story?sid=72", True),
        ("/t?id=1", "/t?id=2", True),
        ("/log#v1", "/log#v2", True),
        ("https://a.example/1", "https://b.example/1", True),
    ],
)
def test_a_link_is_new_only_if_it_leads_somewhere_else(before, now, is_new):
    assert after(LIST, links(before), links(now)).holds is is_new
    guids = [rss(entry("A", guid=link if "://" in link else "http://a.example" + link)) for link in (before, now)]
    assert after(FEED, *guids).holds is is_new


def test_an_unknown_token_in_every_link_is_not_new():
    watch = Watching(LIST)
    pages = [
        links(*(f"/t{n}?z={token * 6}" for n in range(count))) for token, count in (("a1", 3), ("b2", 3), ("c3", 4))
    ]
    assert [news(watch, page) for page in pages] == [[], [], ["Topic 3"]]


@pytest.mark.parametrize(("dates", "is_new"), [(("Mon", "Mon"), False), (("Mon", "Tue"), True), (("", ""), True)])
def test_a_new_guid_is_an_old_entry_only_with_the_same_link_title_and_date(dates, is_new):
    feeds = [
        rss(entry("Outage", guid=guid, link="/status", pubDate=date)) for guid, date in zip("ab", dates, strict=True)
    ]
    assert after(FEED, *feeds).holds is is_new


def test_guids_that_all_change_at_once_are_not_new_even_without_dates():
    feeds = [
        rss(*(entry(title, guid=title + run, link="/" + title) for title in titles))
        for run, titles in (("x", "AB"), ("y", "CAB"))
    ]
    assert after(FEED, *feeds).details["added"] == [{"text": "C", "url": "https://shop.example/C"}]


@pytest.mark.parametrize(
    "feed",
    [
        "<rss><item><title>Two</title></item></rss>",
        "<feed version='0.3'><entry><title type='text/html' mode='escaped'>&lt;b>Two&lt;/b></title></entry></feed>",
        "<br />\n<b>Notice</b>: line <b>4</b><br />\n<?xml version='1.0'?>" + rss(entry("Two")),
        "Warning: headers already sent\n" + rss(entry("Two")),
        "<?xml version='1.0'?><br /><b>Notice</b>" + rss(entry("Two")),
        rss(entry("One", guid=1, description="a<br>b<p>c<img src=x>"), entry("Two", guid=2)),
    ],
)
@pytest.mark.parametrize("media_type", [XML, "text/html"])
def test_a_sloppy_feed_is_read(feed, media_type):
    assert after(FEED, rss(entry("One", guid=1)), feed, media_type=media_type).details["added"][0]["text"] == "Two"


def test_an_ignored_entry_is_not_new():
    feed = rss(entry("Ad", category="ad"), entry("Two"))
    added = after(FEED, rss(), feed, ignore=[{"selector": "item:has(category)"}]).details["added"]
    assert added == [{"text": "Two", "url": None}]


@pytest.mark.parametrize(
    ("phrase", "text", "kept"),
    [
        ("rust", "Antitrust", False),
        ("rust", "Antitrust and (Rust)", True),
        ("rust", "Rustaceans", True),
        ("кот", "Скотч", False),
        (".net", "ASP.NET", True),
        ("東京", "新東京駅", True),
        ("rust", "学习Rust语言", True),
    ],
)
def test_contains_matches_from_the_start_of_a_word(phrase, text, kept):
    assert after({**LIST, "contains": phrase}, "<li>old", f"<li>{text}").holds is kept


def stories(*numbers, points=5):
    row = "<tr class=s><td><a href=/vote{0}></a><td><td><a href=/{0}>Story {0}</a><tr><td colspan=2><td>{1} points<tr>"
    return "<table>" + "".join(row.format(number, points) for number in numbers) + "</table>"


@pytest.mark.parametrize("selector", ["tr.s", "tr"])
def test_a_row_and_the_rows_that_continue_it_are_one_item(selector):
    reading = after({**FEED, "selector": selector, "contains": "9 points"}, stories(1, 2), stories(3, 1, 2, points=9))
    assert (reading.value, reading.details["added"]) == (
        3,
        [{"text": "Story 3 9 points", "url": "https://shop.example/3"}],
    )


@pytest.mark.parametrize(
    ("selector", "rows", "added"),
    [
        ("tr", "<tr><td rowspan=2>Oak<td rowspan=2>$5<td>Tall<tr><td>Hardy", ["Oak $5 Tall Hardy"]),
        ("tr", "<tr><td rowspan=2>Monday<td>Yoga<tr><td>Chess", ["Monday Yoga", "Chess"]),
        ("tr.open", "<tr class=open><td>Chef<td>Rome<tr><td>Cook<td>Oslo", ["Chef Rome"]),
        ("tr.j", "<tr class=j><td>A<td>1<tr class=j><td>B<td>2<tr><td colspan=2>Next page", ["A 1", "B 2"]),
    ],
)
def test_only_rows_that_continue_another_are_joined(selector, rows, added):
    reading = after({**FEED, "selector": selector}, "<p>None", f"<table>{rows}</table>")
    assert [item["text"] for item in reading.details["added"]] == added


def stored_by_format_1(condition, mark, body):
    watch = Watching(condition)
    watch.marks, watch.bodies = [FORMAT_1_MARK + mark], [bytes.fromhex(body)]
    return watch


def test_a_baseline_of_format_1_knows_its_items_even_those_that_return_later():
    body = "9292a66669656c647391a467756964c4105a23677dcc7691f49f2288d34c182dd3"
    watch = stored_by_format_1(FEED, "1784d1ad8207a2d1f5a6fe4b", body)
    one, two, three = (entry(n, guid=f"http://www.a.example/{n}") for n in ("1?utm_id=1", "2", "3"))
    assert [news(watch, feed) for feed in (rss(three, one), rss(three, two, one), rss(two))] == [["3"], [], []]


@pytest.mark.parametrize(
    ("condition", "mark", "body", "same", "more"),
    [
        (
            {**FEED, "selector": "tr.s"},
            "9d0698eed8988aafbbaa0f12",
            "9292a46c696e6b90c41063379d191e4d4a103657bb6e48e9ff2c",
            stories(1, 2),
            stories(3, 1, 2),
        ),
        (
            FEED,
            "31e73c882ca17b10cf9953e3",
            "9292a7636f6e74656e7490c4103499363eae824eb8ed8e2fae670890c7",
            rss(entry("One"), entry("Two")),
            rss(entry("One"), entry("Two"), entry("Three")),
        ),
        (FEED, "467e76b6", "", "<rss><item><guid>1</guid></item></rss>", rss("<guid>1</guid>", "<guid>2</guid>")),
        (
            FEED,
            "1784d1ad4ccf9cd36743e46a",
            "9292a66669656c647391a467756964c40858f1988f0225cd65",
            rss("<guid>1</guid><description>a<br>b</description>", "<guid>2</guid>"),
            rss("<guid>1</guid>", "<guid>2</guid>", "<guid>3</guid>"),
        ),
    ],
    ids=["rows", "content", "no channel", "unescaped html"],
)
def test_a_baseline_of_format_1_announces_only_what_comes_later(condition, mark, body, same, more):
    watch = stored_by_format_1(condition, mark, body)
    assert [watch.check(page).details.get("addedCount") for page in (same, same, more)] == [None, None, 1]


def test_a_new_topic_by_a_known_author_is_new():
    topic = "<li><a href=/u/{0}>{0}</a> <a href=/t/{1}>Topic {1}</a>".format
    watch = Watching(LIST)
    watch.check(topic("al", 1) + topic("bo", 2))
    assert news(watch, topic("al", 3) + topic("bo", 2)) == ["al Topic 3"]


def test_an_item_without_a_link_is_not_new_because_it_has_aged():
    watch = Watching(LIST)
    watch.check("<li>Lift fixed · 2 hours ago<li>Roof leaks · 3 days ago")
    assert news(watch, "<li>Gate stuck · just now<li>Lift fixed · 5 hours ago") == ["Gate stuck · just now"]


def test_ids_that_number_the_rows_hide_no_item_that_lacks_a_link():
    watch = Watching(LIST)
    watch.check("<li id=row-0>Nurse<li id=row-1>Cook")
    assert news(watch, "<li id=row-0>Porter<li id=row-1>Nurse") == ["Porter"]


@pytest.mark.parametrize("link", ["/job/{0}?position={1}&refId=x{2}", "/item/{0}/ref=sr_{1}?qid=170000000{2}"])
def test_an_item_that_moves_down_a_search_is_not_new(link):
    def results(names, search):
        return "".join(f"<li><a href={link.format(name, n, search)}>{name}</a>" for n, name in enumerate(names))

    watch = Watching(LIST)
    watch.check(results("AB", 1))
    assert news(watch, results("CAB", 2)) == ["C"]
