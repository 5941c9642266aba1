"""A trigger's data, and how it is cut to size."""

import json

from hypothesis import given, settings
from hypothesis import strategies as st

from wakewhen.conditions.readings import Mark, Reading
from wakewhen.conditions.spec import Condition
from wakewhen.conditions.triggers import data as triggers
from wakewhen.conditions.wording.summary import summary
from wakewhen.model import limits

URL = "https://shop.example/lamp"


def trigger_data(url, matched, **more):
    rows = [(Condition(name, "json_path", path="v", op="changed"), Mark(), reading) for name, reading in matched]
    return triggers.trigger_data(url, rows, **more)


def holding(excerpt="", **details):
    return Reading(True, details=details, excerpt=excerpt)


def test_small_data_is_whole():
    data = trigger_data(URL, [("cheaper", holding("Lamp 89,90 €", value=89.9, previous=120))])
    matched = [{"id": "cheaper", "value": 89.9, "previous": 120}]
    assert data == {"pageUrl": URL, "excerpt": "Lamp 89,90 €", "matched": matched}


def test_the_excerpt_is_that_of_a_change_or_else_of_something_found():
    rows = [
        (Condition("a", "text_contains", value="x", negated=True), Mark(), holding("absent", value=False)),
        (Condition("b", "text_contains", value="y"), Mark(), holding("found", value=True)),
        (Condition("c", "content_changed"), Mark(), holding("changed")),
    ]
    assert [triggers.trigger_data(URL, rows[:end])["excerpt"] for end in (1, 2, 3)] == ["absent", "found", "changed"]


def test_a_large_report_keeps_its_names_and_leaves_room_for_the_matches():
    data = trigger_data(URL, [("a", holding(value=1))], report={"log": ["line"] * 5000, "link": URL}, final_url=URL)
    assert (data["matched"], data["report"]["link"], data["truncated"]) == ([{"id": "a", "value": 1}], URL, True)
    assert data["finalUrl"] == URL
    assert len(json.dumps(data)) <= limits.EVENT_BYTES


def test_a_reading_that_was_cut_marks_the_data():
    assert trigger_data(URL, [("a", Reading(True, truncated=True))])["truncated"] is True


def test_strings_are_shortened_around_the_difference_before_anything_is_dropped():
    def long(word):
        return "same " * 1000 + word + " too" * 1000

    changes = [{"path": f"[{index}]", "previous": long("elm"), "value": long("oak")} for index in range(8)]
    data = trigger_data(
        URL, [("a", holding(changes=changes)), ("b", holding(added=[long("oak")], removed=[long("elm")]))]
    )
    first, second = data["matched"]
    assert [("elm" in one["previous"], "oak" in one["value"]) for one in first["changes"]] == [(True, True)] * 8
    assert ("oak" in second["added"][0], "elm" in second["removed"][0], data["truncated"]) == (True, True, True)


def test_a_large_entry_leaves_a_small_one_whole():
    items = [{"text": f"Item {index}", "url": f"{URL}/{'x' * 200}/{index}"} for index in range(500)]
    data = trigger_data(URL, [("many", holding(added=items, addedCount=500)), ("one", holding(value="v" * 900))])
    many, one = data["matched"]
    assert (many["addedCount"], one["value"]) == (500, "v" * 900)
    assert many["added"] == items[: len(many["added"])]
    assert len(many["added"]) > 15


def test_an_item_too_large_to_fit_keeps_its_plain_fields():
    release = {"assets": [{"n": index} for index in range(5000)], "tag": "v2"}
    (added,) = trigger_data(URL, [("a", holding(added=[release], addedCount=1))])["matched"][0]["added"]
    assert added["tag"] == "v2"


texts = st.builds(lambda text, times: text * times, st.text(max_size=4), st.sampled_from([1, 60, 3000]))
values = st.recursive(
    st.none() | st.integers() | st.just(10**900) | texts,
    lambda inner: (
        st.builds(lambda some, times: some * times, st.lists(inner, max_size=3), st.sampled_from([1, 12]))
        | st.dictionaries(texts, inner, max_size=3)
    ),
    max_leaves=5,
)
pairs = st.dictionaries(st.sampled_from(["value", "previous"]), values, min_size=1)
entries = pairs | st.builds(lambda key, pair: {"changes": [{"key": key, **pair}] * 3}, texts, pairs)


@settings(derandomize=True, max_examples=50, deadline=None, database=None)
@given(st.sampled_from([URL, URL + "語" * 1970]), texts, st.lists(entries, min_size=1, max_size=limits.CONDITIONS))
def test_data_always_fits_and_names_every_condition(url, excerpt, details):
    matched = [(f"{index:064}", holding(excerpt, **one)) for index, one in enumerate(details)]
    report = {f"{index}{'語' * 63}": excerpt for index in range(len(details) - 1)}
    data = trigger_data(url, matched, report=report, final_url=url)
    assert len(json.dumps(data)) <= limits.EVENT_BYTES
    assert 0 < len(data["excerpt"]) <= limits.EXCERPT_CHARS
    conditions = [Condition(name, "json_path", path="v", op="changed") for name, _ in matched]
    assert len(summary("Lamp", "poll.triggered", data, conditions).splitlines()) == 1
    assert [list(entry) for entry in data["matched"]] == [["id", *one] for one in details]
    assert data.get("truncated") or data["matched"] == [{"id": name, **one.details} for name, one in matched]
