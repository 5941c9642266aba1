"""What is refused at a watch's start."""

import pytest

from tests.conditions.watching import spec_of
from wakewhen.conditions.validate import validate
from wakewhen.model.errors import Refusal

CHANGED = {"type": "content_changed"}
SCOPED = {**CHANGED, "selector": "p"}
PATH = {"type": "json_path", "path": "a", "op": "exists"}
FEED = {"type": "new_items"}


def regex(pattern):
    return {"type": "selector_text", "selector": "p", "op": "regex", "value": pattern}


@pytest.mark.parametrize(
    ("spec", "field", "says"),
    [
        (spec_of({**CHANGED, "selector": "a[[x"}), "conditions[0].selector", "CSS selector"),
        (spec_of({**CHANGED, "selector": "//a"}), "conditions[0].selector", "XPath"),
        (spec_of({**CHANGED, "selector": "a::text"}), "conditions[0].selector", "selector_text"),
        (spec_of(SCOPED, regex("(a")), "conditions[1].value", "missing )"),
        (spec_of(regex("a(?=b)")), "conditions[0].value", "lookaround"),
        (spec_of({**FEED, "regex": r"(a)\1"}), "conditions[0].regex", "backreferences"),
        (spec_of({**PATH, "path": "a[?(@.b"}), "conditions[0].path", "not closed"),
        (spec_of({**FEED, "path": "a", "key": "b["}), "conditions[0].key", "not closed"),
        (spec_of(CHANGED, ignore=[{"regex": "a"}, {"regex": "*"}]), "ignore[1].regex", "regular expression"),
        (spec_of(CHANGED, ignore=[{"selector": ">"}]), "ignore[0].selector", "CSS selector"),
        (spec_of(CHANGED, ignore=[{"path": "$"}]), "ignore[0].path", "whole document"),
        (spec_of(CHANGED, PATH, SCOPED), "conditions[2]", "conditions[1] needs JSON"),
        (spec_of({"type": "product", "field": "price", "op": "changed"}, FEED), "conditions[1]", "needs HTML"),
        (spec_of(PATH, kind="html"), "contentKind", "needs JSON"),
        (spec_of(SCOPED, kind="text"), "contentKind", "needs HTML or XML"),
        (spec_of(PATH, ignore=[{"selector": "p"}]), "ignore[0].selector", "needs JSON"),
        (spec_of(SCOPED, ignore=[{"path": "a"}]), "ignore[0].path", "needs JSON"),
    ],
)
def test_what_can_never_work_is_refused(spec, field, says):
    with pytest.raises(Refusal) as refused:
        validate(spec)
    assert (refused.value.code, refused.value.field) == ("invalid_request", field)
    assert says in refused.value.message


@pytest.mark.parametrize(
    "spec",
    [
        spec_of({**PATH, "selector": "script"}, SCOPED, ignore=[{"path": "a"}, {"selector": "p"}]),
        spec_of(PATH, CHANGED, FEED, {"type": "text_contains", "value": "a"}, {"type": "status", "op": "changed"}),
        spec_of(FEED, SCOPED, kind="xml"),
    ],
)
def test_mixes_that_can_work_pass(spec):
    assert validate(spec) is None
