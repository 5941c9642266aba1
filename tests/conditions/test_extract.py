"""What a script receives for a page."""

import json

import pytest

from tests.conditions.watching import HTML, JSON, TEXT, XML, page_of
from wakewhen.conditions.extract import extract
from wakewhen.model.errors import CheckFailed, Refusal


@pytest.mark.parametrize(
    ("body", "media_type", "selector", "result"),
    [
        ('[{"id": 9007199254740993, "s": "\\ud800"}]', JSON, None, [{"id": 9007199254740993, "s": "\ufffd"}]),
        ("1", JSON, None, 1),
        ("", JSON, None, ""),
        ('{"a": 1}', TEXT, None, {"a": 1}),
        ("[ok] started", TEXT, None, "[ok] started"),
        ("<h1>Lamp</h1><script>x</script><p>3  left", HTML, None, "Lamp 3 left"),
        ("<li>a<li> b <b>c</b>", HTML, "li", ["a", "b c"]),
        ("<p>a", HTML, "li", []),
        ("<rss><link>x</link></rss>", XML, "link", ["x"]),
    ],
)
def test_a_page_becomes_json(body, media_type, selector, result):
    assert json.loads(extract(page_of(body, media_type), selector)) == result


def test_a_bad_selector_is_refused():
    with pytest.raises(Refusal, match="selector: not a valid CSS selector"):
        extract(page_of("<p>"), "a[[")


def test_broken_json_is_a_failure():
    with pytest.raises(CheckFailed, match="not valid JSON"):
        extract(page_of('{"a":', JSON), None)
