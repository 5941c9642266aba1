"""The catalogue, and the requests that are checked against it."""

import json
import subprocess
import sys
from typing import get_args

import pytest

from wakewhen.conditions import catalogue
from wakewhen.conditions.dispatch import READERS
from wakewhen.conditions.requests import ConditionRequest
from wakewhen.model.enums import ProductField
from wakewhen.model.errors import Refusal
from wakewhen.model.requests import parse

PATH = {"type": "json_path", "path": "a[*].b"}


def test_it_covers_every_type_op_and_field():
    assert set(catalogue.TYPES) == set(get_args(catalogue.ConditionType))
    assert {*catalogue.OPS, *catalogue.OP_ALIASES} == set(get_args(catalogue.Op))
    assert set(catalogue.PRODUCT_FIELDS) == set(get_args(ProductField))
    assert set(READERS) == {name for name, entry in catalogue.TYPES.items() if not entry.ops}
    taken = {name for entry in catalogue.TYPES.values() for name in entry.required + entry.optional}
    sent = {field.alias for field in ConditionRequest.model_fields.values()} - {"id", "type", "not"}
    assert taken == sent == set(catalogue.FIELDS)


def test_its_json_is_plain():
    assert json.loads(json.dumps(catalogue.as_json())) == catalogue.as_json()


def test_it_and_the_wording_load_no_heavy_library():
    script = """
import sys, wakewhen.conditions.editing, wakewhen.conditions.wording.summary
print([name for name in ("pydantic", "selectolax", "jsonpath_ng", "re2") if name in sys.modules])
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"


@pytest.mark.parametrize(
    ("condition", "field", "says"),
    [
        ({**PATH, "op": "changed", "every": True}, "every", "only with"),
        ({**PATH, "op": "eq", "value": 1, "key": "id"}, "key", "changed"),
        ({**PATH, "op": "rose", "value": 1, "as": "version"}, "as", "only with"),
        ({**PATH, "op": "gt", "value": 1.10, "as": "version"}, "value", "in quotes"),
        ({**PATH, "op": "gt", "value": "latest", "as": "version"}, "value", "version"),
        ({**PATH, "op": "gt", "value": "1.2.3"}, "value", 'as: "version"'),
        ({**PATH, "op": "regex", "value": 5}, "value", "text"),
        ({**PATH, "op": "exists", "variant": "XL"}, "variant", "takes only"),
        ({"type": "status", "op": "regex", "value": "5.."}, "op", "one of"),
    ],
)
def test_a_field_that_does_not_fit_is_refused(condition, field, says):
    with pytest.raises(Refusal, match=says) as refused:
        parse(ConditionRequest, {"id": "c", **condition})
    assert refused.value.field == field
