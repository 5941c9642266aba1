"""How a change is described: which lines are paired, and which paths are named, also in JSON too large to keep."""

import random

import pytest

from tests.conditions.watching import after
from wakewhen.conditions.changes import jsondiff, linediff
from wakewhen.content.json import paths

CHANGED = {"type": "content_changed"}


@pytest.mark.parametrize(
    ("old", "new", "removed", "added"),
    [
        (["Basic $10", "Pro $20"], ["Pro $25"], ["Pro $20", "Basic $10"], ["Pro $25"]),
        (["Pro $20"], ["Basic $10", "Pro $25"], ["Pro $20"], ["Pro $25", "Basic $10"]),
        (["Basic $10", "Pro $20"], ["Pro $25", "Max $90"], ["Pro $20", "Basic $10"], ["Pro $25", "Max $90"]),
        (["基本版十元", "专业版二十元"], ["专业版三十元"], ["专业版二十元", "基本版十元"], ["专业版三十元"]),
        (["one", "two"], ["three"], ["one", "two"], ["three"]),
    ],
)
def test_an_edited_line_has_the_same_index_on_both_sides(old, new, removed, added):
    assert linediff.difference(old, new) == (added, removed, False)


@pytest.mark.parametrize(
    "ids", [{"id": 7}, {"id": 'o\'ak "é"'}, {"@id": "x"}, {"job-id": 1, "runId": 2}, {"url": "https://a.example/?b"}]
)
def test_a_path_names_its_record_and_finds_it(ids):
    other = dict.fromkeys(ids, "other")
    new = {"rows": [other, {**ids, "n": 2}]}
    (change,) = jsondiff.changes({"rows": [{**ids, "n": 1}, other]}, new)
    assert change["path"].startswith("rows[?(@")
    assert paths.compiled(change["path"]).find(new) == [2]


def test_a_record_that_takes_the_place_of_another_is_not_an_edit_of_it():
    found = jsondiff.changes([{"id": 1, "n": 5}], [{"id": 2, "n": 6}])
    assert [change["path"] for change in found] == ["[?(@.id==2)]", "[?(@.id==1)]"]


def products(count, size=20, ids=True):
    rng = random.Random(1)
    return [
        {**({"id": number} if ids else {}), "name": rng.randbytes(size).hex(), "stock": 1, "price": rng.randrange(99)}
        for number in range(count)
    ]


def large_changes(old, new):
    reading = after(CHANGED, {"rows": old}, {"rows": new})
    assert reading.truncated
    return reading.details["changes"]


@pytest.mark.parametrize(("ids", "place"), [(True, "[?(@.id==9)]"), (False, "[*]")])
def test_a_record_taken_out_of_large_json_is_the_only_change(ids, place):
    rows = products(20_000, ids=ids)
    assert large_changes(rows, rows[:9] + rows[10:]) == [{"path": f"rows{place}", "previous": rows[9], "value": None}]


@pytest.mark.parametrize(("ids", "place"), [(True, "[?(@.id==19999)]"), (False, "[20000]")])
def test_an_edit_in_large_json_is_found_after_a_shift(ids, place):
    rows = products(20_000, ids=ids)
    _, edit = large_changes(rows, [{"id": -1}, *rows[:-1], {**rows[-1], "price": 500}])
    assert edit == {"path": f"rows{place}.price", "previous": rows[-1]["price"], "value": 500}


def test_large_records_are_named_when_they_go_and_compared_field_by_field():
    rows = products(2000, size=300)
    assert large_changes(rows, [*rows[1:-1], {**rows[-1], "stock": 0}]) == [
        {"path": "rows[?(@.id==1999)].stock", "previous": 1, "value": 0},
        {"path": "rows[?(@.id==0)]", "value": None},
    ]


def test_edits_in_a_very_long_array_give_both_values():
    numbers = random.Random(1).sample(range(10**12), 100_001)
    assert large_changes(numbers, [-1, *numbers[1:-1], -2]) == [
        {"path": "rows[0]", "previous": numbers[0], "value": -1},
        {"path": "rows[100000]", "previous": numbers[-1], "value": -2},
    ]
