"""Conditions and events in plain words."""

import pytest

from wakewhen.conditions.readings import Mark
from wakewhen.conditions.spec import Condition
from wakewhen.conditions.wording.describe import why_quiet
from wakewhen.conditions.wording.summary import SUMMARY_CHARS, summary

BELOW = Condition("c", "selector_text", ".price", op="lt", value=100)
PRICE = Condition("c", "product", field="price", op="lt", value=100)
GONE = Condition("c", "text_contains", value="sold out", negated=True)
PAGE = Condition("c", "content_changed")


def at(op, value=None, path="v", **more):
    return Condition("c", "json_path", path=path, op=op, value=value, **more)


def read(value, holds=False, memo=None):
    return Mark(memo, 0, holds, value)


@pytest.mark.parametrize(
    ("condition", "mark", "words"),
    [
        (BELOW, read(250), ".price is 250, not below 100"),
        (BELOW, read(90, True, "digest"), ".price is below 100, which was already reported"),
        (BELOW, Mark(), ".price has had no value yet"),
        (GONE, read(True), 'the page contains "sold out"'),
        (PAGE, read("Welcome"), "the page has not changed"),
        (at("equals", "done"), read("queued"), 'v is "queued", not "done"'),
        (at("ne", "up"), read("up"), 'v is "up"'),
        (at("regex", "^2"), read("1.9"), 'v is "1.9", which does not match "^2"'),
        (at("gte", "1.10", compare_as="version"), read("v1.9"), 'v is "v1.9", not at least version 1.10'),
        (at("eq", 1, "v[*]"), read([]), "v[*] is not 1"),
        (at("eq", 1, "v[*]", every=True), read([1, 2]), "not every v[*] is 1: [1,2]"),
        (at("dropped", "5%"), read(98), "v is 98, and has not dropped by 5%"),
        (at("changed"), read(7), "v is still 7"),
        (Condition("c", "new_items", contains="rust"), read(3), 'the feed has no new items that contain "rust"'),
    ],
)
def test_a_quiet_condition_says_why(condition, mark, words):
    assert why_quiet(condition, mark) == words


@pytest.mark.parametrize(
    ("condition", "match", "words"),
    [
        (PRICE, {"value": 89, "previous": 129}, "price 129 → 89"),
        (PRICE, {"value": 89, "previous": None}, "price is 89"),
        (GONE, {"value": False, "previous": True}, 'the page does not contain "sold out"'),
        (PAGE, {"added": ["Pro $25"], "removed": ["Pro $20", "Basic"]}, '"Pro $20" → "Pro $25" (and 1 more)'),
        (PAGE, {"added": None, "removed": []}, "the page changed"),
        (PAGE, {"changes": [{"path": "a.b", "previous": 1, "value": None}]}, "a.b is gone, was 1"),
        (at("changed", path="f[*].size"), {"changes": [{"key": "oak", "previous": 0, "value": 5}]}, "oak: size 0 → 5"),
        (Condition("c", "new_items"), {"addedCount": 2, "added": [{"text": "A"}, 7]}, '2 new items: "A", 7'),
    ],
)
def test_a_trigger_is_summarised(condition, match, words):
    assert summary("Lamp", "poll.triggered", {"matched": [{"id": "c", **match}]}, [condition]) == f"Lamp: {words}"


@pytest.mark.parametrize(
    ("kind", "data", "words"),
    [
        ("poll.triggered", "Build\nfailed\u2028\x1b", "Build failed"),
        ("poll.triggered", {"summary": "Two are down", "n": 2}, "Two are down"),
        ("poll.triggered", {"matched": 5, "state": "red"}, 'matched 5, state "red"'),
        ("poll.triggered", None, "null"),
        ("poll.expired", {"checks": 9, "triggers": 1}, "expired after 9 checks and 1 trigger"),
        (
            "poll.failed",
            {"error": {"code": "timeout", "message": "No reply."}, "status": "paused"},
            "failed (timeout), now paused. No reply.",
        ),
    ],
)
def test_other_events_are_summarised(kind, data, words):
    assert summary("CI", kind, data, []) == f"CI: {words}"


def test_a_summary_is_short():
    assert len(summary("CI", "poll.triggered", list(range(999)), [])) == SUMMARY_CHARS
