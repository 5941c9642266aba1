"""The real reader of pages, through a worker."""

import json

import pytest

from wakewhen.conditions.spec import Condition, ConditionSet
from wakewhen.content.page import Page
from wakewhen.model import limits
from wakewhen.model.errors import CheckFailed, Refusal

URL = "https://shop.example/lamp"


def page(body, content_type="text/html"):
    return Page(URL, 200, content_type, body)


def watching(kind, **fields):
    return ConditionSet((Condition("it", kind, **fields),))


def read(workers, body, spec, mark=None, baseline=b""):
    return workers.read(page(body), spec, [mark], lambda index: baseline).conditions[0]


def test_a_baseline_goes_out_and_comes_back(shared_workers):
    spec = watching("content_changed")
    first = read(shared_workers, b"<p>Sold out", spec).tracked
    details = read(shared_workers, b"<p>In stock", spec, first.mark, first.body).details
    assert (details["removed"], details["added"]) == (["Sold out"], ["In stock"])


def test_integers_stay_exact_both_ways(shared_workers):
    reading = read(
        shared_workers, b'{"n": %d}' % (2**70 + 1), watching("json_path", path="n", op="eq", value=2**70 + 1)
    )
    assert (reading.holds, reading.value) == (True, 2**70 + 1)


def test_a_page_of_the_largest_size_fits(shared_workers):
    row = b"<tr><td>%b</td><td><a href='/lamp'>Desk lamp</a></td></tr>" % (b"word " * 30)
    body = b"<table>" + row * (limits.PAGE_BYTES // len(row) - 1) + b"</table>The end"
    assert read(shared_workers, body, watching("text_contains", value="the end")).holds is True


def test_a_small_page_that_makes_a_huge_tree_is_too_complex(shared_workers):
    body = b"".join(b"<p><font a=%d>x" % n for n in range(6000))
    with pytest.raises(CheckFailed) as raised:
        read(shared_workers, body, watching("content_changed"))
    assert raised.value.failure.code == "too_complex"


def test_a_refusal_keeps_its_field(shared_workers):
    assert shared_workers.validate(watching("selector_exists", selector="p.price")) is None
    with pytest.raises(Refusal) as raised:
        shared_workers.validate(watching("selector_exists", selector="p["))
    assert (raised.value.code, raised.value.field) == ("invalid_request", "conditions[0].selector")


def test_a_call_can_extract_on_the_same_pool(workers):
    def get(app, tool, arguments):
        return workers.extract(page(b"<li>a<li>b"), arguments["selector"])

    assert workers.run("emit(tools.web.get({selector: 'li'}))", b"{}", 1, get, 30).emitted == [["a", "b"]]


def test_an_extract_too_large_for_a_script_is_refused(shared_workers):
    body = json.dumps("x" * limits.TOOL_RESULT_BYTES).encode()
    with pytest.raises(CheckFailed, match="over 4 MB"):
        shared_workers.extract(page(body, "application/json"), None)
