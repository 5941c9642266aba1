"""Conditions as they would be sent, and what an edit keeps."""

import pytest
from msgspec.structs import replace

from wakewhen.conditions.editing import kept_mark, set_request
from wakewhen.conditions.readings import Mark
from wakewhen.conditions.spec import Condition, ConditionSet, Ignore
from wakewhen.model.requests import parse
from wakewhen.watches.starting.requests import PageWatchRequest

PRICE = Condition("c", "selector_text", ".price", op="dropped", value="5%")
BELOW = replace(PRICE, op="lt", value=100)
MARK = Mark("129", 0, False, 120, 3)


def test_a_set_of_conditions_is_sent_as_it_came():
    sent = {
        "conditions": [
            {"id": "a", "type": "json_path", "path": "a", "op": "equals", "value": None, "not": True},
            {"id": "b", "type": "json_path", "path": "b[*]", "op": "gt", "value": "1", "as": "version", "every": True},
            {"id": "c", "type": "new_items", "path": "c", "contains": "x", "ignoreCase": False},
        ],
        "contentKind": "json",
        "mode": "all",
        "firePolicy": "cooldown",
        "cooldownSeconds": 60,
        "confirmChecks": 2,
        "ignore": [{"path": "t"}],
        "report": {"my_link": "url"},
    }
    request = parse(PageWatchRequest, {"url": "https://a.example", "intervalSeconds": 60, "ttlSeconds": 600, **sent})
    assert set_request(request.condition_set()) == sent


@pytest.mark.parametrize(
    ("old", "new", "memo"),
    [
        (PRICE, replace(PRICE, value=10), "129"),
        (PRICE, replace(PRICE, op="rose"), "120"),
        (BELOW, PRICE, "120"),
        (BELOW, replace(BELOW, op="lte", value=110), "129"),
        (PRICE, BELOW, None),
        (PRICE, replace(PRICE, op="changed", value=None), None),
        (PRICE, replace(PRICE, selector=".cost"), None),
        (PRICE, replace(PRICE, decimal=","), None),
        (Condition("c", "text_contains", value="a"), Condition("c", "text_contains", value="b"), None),
        (Condition("c", "new_items"), Condition("c", "new_items", contains="b"), "129"),
    ],
)
def test_a_baseline_is_kept_while_it_means_the_same(old, new, memo):
    assert kept_mark(old, ConditionSet(), new, ConditionSet(fire_policy="crossing"), MARK).memo == memo


def test_ignoring_something_else_starts_again():
    assert kept_mark(PRICE, ConditionSet(), PRICE, ConditionSet(ignore=(Ignore("b"),)), MARK) == Mark()
