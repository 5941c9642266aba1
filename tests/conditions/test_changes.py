"""The ops `changed`, `dropped` and `rose`."""

import random

import pytest

from tests.conditions.watching import JSON, Watching, after

VERSION = {"type": "selector_text", "selector": "#v", "op": "changed"}


def at(op, value=None, path="v"):
    return {"type": "json_path", "path": path, "op": op, "value": value}


def test_appearing_and_disappearing_are_changes():
    watch = Watching(VERSION)
    assert (watch.check("<p>soon").holds, watch.codes) == (False, ["no_match"])
    assert watch.check("<b id=v>7.1</b>").details == {"value": "7.1", "previous": None}
    assert watch.check("<b id=v>7.1</b><p>more").holds is False
    assert watch.check("<script></script>").holds is None
    assert watch.check("<p>gone").details == {"value": None, "previous": "7.1"}
    assert watch.loads == 2


def test_a_held_change_holds_again_and_lapses_if_undone():
    watch = Watching(at("changed"))
    watch.check({"v": 1})
    assert watch.check({"v": 2}, report=False).holds
    assert watch.check({"v": 3}, report=False).details == {"value": 3, "previous": 1}
    assert watch.check({"v": 1}).holds is False


@pytest.mark.parametrize(
    ("old", "new", "holds"),
    [
        ('{"v": {"a": 1, "b": 2}}', '{"v":{"b":2.0,"a":1e0}}', False),
        ('{"v": 64.5}', '{"v": "64.50"}', False),
        ('{"v": "1.1"}', '{"v": "1.10"}', True),
        ('{"v": 1}', '{"v": true}', True),
        ('{"v": 9007199254740992}', '{"v": 9007199254740993}', True),
        ('{"v": null}', "{}", True),
        ('{"v": {"a": null}}', '{"v": {}}', True),
        ('{"v": [1, 2]}', '{"v": [2, 1]}', True),
    ],
)
def test_what_counts_as_a_change_in_json(old, new, holds):
    assert after(at("changed"), old, new, media_type=JSON).holds is holds


def test_half_a_surrogate_pair_becomes_a_replacement_character():
    body = r'{"v": "cut \ud83c, whole \ud83c\udf89, text \\ud83c"}'
    assert after(at("changed"), '{"v": 1}', body, media_type=JSON).value == "cut \ufffd, whole 🎉, text \\ud83c"


def test_a_wildcard_compares_the_list_of_all():
    reading = after(at("changed", path="[*].s"), [{"s": "ok"}, {"s": "ok"}], [{"s": "ok"}, {"s": "down"}])
    assert reading.details == {"value": ["ok", "down"], "previous": ["ok", "ok"]}


def test_a_large_value_is_reported_by_its_changes():
    rows = [{"n": index} for index in range(2000)]
    reading = after(at("changed"), {"v": rows}, {"v": [*rows[:900], {"n": -1}, *rows[901:]]})
    assert reading.details == {"changes": [{"path": "[900].n", "previous": 900, "value": -1}]}


def test_long_text_is_shortened_around_the_difference():
    reading = after(VERSION, *(f"<p id=v>{'same ' * 5000}{word}{' too' * 5000}" for word in ("elm", "oak")))
    assert "same elm too" in reading.details["previous"]
    assert "same oak too" in reading.details["value"]
    assert "same oak too" in reading.excerpt
    assert reading.truncated


def test_text_over_the_cap_still_shows_where_it_changed():
    noise = " ".join(random.Random(1).randbytes(500_000).hex(" ", 4).split())
    reading = after(VERSION, *(f"<p id=v>{noise} {word}" for word in ("elm", "oak")))
    assert reading.details["value"].endswith("oak")
    assert reading.truncated


def test_a_status_changes():
    watch = Watching({"type": "status", "op": "changed"})
    watch.check("", status=0)
    assert watch.check("up").details == {"value": 200, "previous": 0}


@pytest.mark.parametrize(
    ("op", "by", "values", "reports"),
    [
        ("dropped", "5%", [100, 98, 96, 94, 92, 120, 94], [(94, 100), (94, 120)]),
        ("dropped", 0.1, [0.3, 0.2, 0.15, 0.1], [(0.2, 0.3), (0.1, 0.2)]),
        ("dropped", "10%", [0, 0, -10, -10.5, -11], [(-10, 0), (-11, -10)]),
        ("rose", 10, [50, 55, 40, 49, 50, 59, "60"], [(50, 40), (60, 50)]),
        ("rose", 1, ["n/a", 5, None, 6], [(6, 5)]),
        ("rose", 1, [10**30, 10**30, 10**30 + 1], [(10**30 + 1, 10**30)]),
    ],
)
def test_a_move_is_measured_from_the_peak_since_the_last_report(op, by, values, reports):
    watch = Watching(at(op, by))
    readings = [watch.check({"v": value}) for value in values]
    assert [(one.details["value"], one.details["previous"]) for one in readings if one.holds] == reports
    assert watch.loads == watch.writes == 0


def test_a_held_drop_keeps_its_peak():
    watch = Watching(at("dropped", 5))
    watch.check({"v": 100})
    watch.check({"v": 90}, report=False)
    assert watch.check({"v": 93}).details == {"value": 93, "previous": 100}
