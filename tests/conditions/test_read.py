"""How a reply is taken: its kind, its failures and the warnings about the page as a whole."""

import json
import subprocess
import sys

import pytest

from tests.conditions.watching import HTML, JSON, TEXT, XML, Watching, after, reading_of, spec_of
from wakewhen.conditions.kinds import kind_of
from wakewhen.model.errors import CheckFailed

CHANGED = {"type": "content_changed"}
SCOPED = {**CHANGED, "selector": "p"}
PATH = {"type": "json_path", "path": "gate", "op": "changed"}
WORDS = "<p>" + "Plenty of words to read here. " * 5


@pytest.mark.parametrize(
    ("body", "media_type", "condition", "kind"),
    [
        ("{}", HTML, PATH, "json"),
        ("{}", HTML, {**PATH, "selector": "script"}, "html"),
        ("{}", "application/vnd.api+json; v=2", CHANGED, "json"),
        (" <?xml version='1.0'?><rss/>", HTML, CHANGED, "xml"),
        ("<?xml version='1.0'?><!-- <a> --><!DOCTYPE html><html/>", HTML, CHANGED, "html"),
        ("<a/>", "Application/Atom+XML", CHANGED, "xml"),
        ("<p>", "application/xhtml+xml", CHANGED, "html"),
        ("<p>", TEXT, CHANGED, "text"),
        ("<p>", TEXT, SCOPED, "html"),
        ("<p>", "", CHANGED, "html"),
        ("a", "application/octet-stream", SCOPED, "html"),
        ("a", "", CHANGED, "text"),
        ('{"items": []}', TEXT, {"type": "new_items"}, "json"),
    ],
)
def test_the_kind_is_judged(body, media_type, condition, kind):
    assert kind_of(body.encode(), media_type, "auto", spec_of(condition).conditions) == kind


def test_a_stated_kind_wins():
    assert reading_of(CHANGED, "<p>a</p>", kind="text").value == "<p>a</p>"


@pytest.mark.parametrize(("media_type", "encoding"), [(JSON, "utf-8"), (f"{JSON}; charset=latin1", "latin1")])
def test_a_meta_tag_inside_json_names_no_encoding(media_type, encoding):
    body = '{"page": "<meta charset=gbk>", "gate": "café"}'.encode(encoding)
    assert reading_of(PATH, body, media_type).value == "café"


def test_json_may_have_a_byte_order_mark_and_the_wrong_media_type():
    assert reading_of(PATH, '\ufeff{"gate": "open"}', "text/html").value == "open"


@pytest.mark.parametrize(
    ("condition", "body", "media_type", "code"),
    [
        (PATH, '{"private":', JSON, "unreadable"),
        (PATH, "<p>private", HTML, "unreadable"),
        (PATH, "", JSON, "unreadable"),
        pytest.param(PATH, "9" * 5000, JSON, "unreadable", id="digits"),
        (SCOPED, '{"private": 1}', JSON, "unreadable"),
        (SCOPED, "<private>", XML, "unreadable"),
        pytest.param(CHANGED, "[" * 100_000 + "]" * 100_000, JSON, "too_complex", id="deep"),
    ],
)
def test_an_unreadable_reply_fails_without_quoting_it(condition, body, media_type, code):
    with pytest.raises(CheckFailed) as failed:
        reading_of(condition, body, media_type)
    assert failed.value.failure.code == code
    assert "private" not in failed.value.failure.message


def test_a_deep_value_is_reported_shallow():
    reading = after(PATH, '{"gate": 1}', '{"gate": ' + "[" * 200 + "]" * 200 + "}", media_type=JSON)
    assert reading.truncated
    assert json.dumps(reading.details).count("[") < 30


@pytest.mark.parametrize(
    ("page", "warned"),
    [
        ("<div id=app></div><script src=/app.js></script>", True),
        ("<p>Loading…</p><noscript>" + WORDS + "</noscript><script type=module></script>", True),
        (WORDS + "<main> <div hidden>a</div></main><script></script>", True),
        (WORDS + "<div id=__next></div><script></script>", True),
        (WORDS + "<main>Here</main><script></script>", False),
        ("<div id=root></div>", False),
        ("<p>Lamp<script type=application/ld+json>{}</script>", False),
    ],
)
def test_a_page_drawn_by_scripts_is_pointed_out(page, warned):
    watch = Watching(CHANGED)
    watch.check(page)
    assert watch.codes == ["needs_javascript"] * warned


def test_a_warning_names_its_condition():
    watch = Watching(CHANGED, SCOPED)
    watch.check("<h1>Lamp")
    assert [(warning.code, warning.id) for warning in watch.warnings] == [("no_match", "c1")]


def test_a_plain_check_imports_no_library_that_it_does_not_use():
    script = """
import sys
from tests.conditions.watching import reading_of
reading_of({"type": "content_changed"}, "<p>a")
print([name for name in ("bs4", "lxml", "jsonpath_ng", "re2", "pydantic") if name in sys.modules])
"""
    root = __file__.rpartition("tests")[0]
    assert subprocess.check_output([sys.executable, "-c", script], cwd=root, text=True).strip() == "[]"
