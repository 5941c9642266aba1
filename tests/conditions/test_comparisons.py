"""Absolute conditions."""

import pytest

from tests.conditions.watching import JSON, TEXT, Watching, reading_of
from wakewhen.model.errors import CheckFailed

SHELL = "<div id=app></div><script src=/app.js></script>"


def text(op, value, **fields):
    return {"type": "selector_text", "selector": ".s", "op": op, "value": value, **fields}


def phrase(value, **fields):
    return {"type": "text_contains", "value": value, **fields}


def at(path, op, value=None, **fields):
    return {"type": "json_path", "path": path, "op": op, "value": value, **fields}


@pytest.mark.parametrize(
    ("condition", "page", "holds", "value"),
    [
        (text("equals", "Open"), "<p class=s>Closed<p class=s>Open", False, "Closed"),
        (text("equals", " open\u00a0"), "<p class=s>\n Open\n", True, "Open"),
        (text("equals", "open", ignore_case=False), "<p class=s>Open", False, "Open"),
        (text("contains", "PEN"), "<p class=s>Open", True, "Open"),
        (text("regex", "p[aeiou]n$"), "<p class=s>Open", True, "Open"),
        (text("regex", "^open"), "<p class=s>Open", False, "Open"),
        (text("regex", "^open", ignore_case=True), "<p class=s>Open", True, "Open"),
        (text("regex", "cafe\u0301\u00a0"), "<p class=s>café&nbsp;noir", True, "café noir"),
        (text("contains", "sold out", negated=True), "<p class=s>SOLD OUT", False, "SOLD OUT"),
        (text("contains", "sold out", negated=True), "<p class=s>3 left", True, "3 left"),
        (text("contains", "sold out", negated=True), "<p>Lamp", None, None),
        (text("contains", "sold out", negated=True), "<p class=s></p>", None, None),
        (text("lt", 5, negated=True), "<p class=s>Ask", None, None),
        (text("lte", 0.3), "<p class=s>0.30", True, 0.3),
        (text("lt", 2, attribute="content"), "<html lang=de><meta class=s content=1.249>", True, 1.249),
        (phrase("Sold out"), "<p>Lamp<script>'Sold out'</script><p hidden>Sold out", False, False),
        (phrase("Sold out"), "<p>SOLD&nbsp;<b>o</b>ut", True, True),
        (phrase("strasse"), "<p>Straße", True, True),
        (phrase("istanbul"), "<p>İstanbul", True, True),
        (phrase("Seats None"), "<table><td>Seats<td>None</table>", True, True),
        (phrase("SeatsNone"), "<table><td>Seats<td>None</table>", False, False),
        (phrase("sold out", negated=True), "<p>3 left", True, False),
        (phrase("sold out", negated=True), SHELL, None, None),
        (phrase("sold out", negated=True), "", None, None),
        (phrase("Café open"), {"note": "caf\u00e9\nopen"}, True, True),
        (phrase("note"), {"note": 1}, True, True),
        (phrase("a b"), {"a": "b"}, False, False),
        (
            {"type": "selector_exists", "selector": ".buy:not([disabled])"},
            "<button class=buy disabled>Buy",
            False,
            False,
        ),
        ({"type": "selector_exists", "selector": ".buy:not([disabled])"}, "<button class=buy>Buy", True, True),
        ({"type": "selector_exists", "selector": "img"}, "<img>", True, True),
        ({"type": "selector_exists", "selector": ".s", "negated": True}, "<p>Lamp", True, False),
        ({"type": "selector_exists", "selector": ".s", "negated": True}, SHELL, None, None),
    ],
)
def test_a_condition_on_text(condition, page, holds, value):
    reading = reading_of(condition, page)
    assert (reading.holds, reading.value) == (holds, value)
    assert reading.details == ({"value": value} if holds else {})


DOCUMENT = """{"load": 0.7, "q": [0, "512.25"], "tags": ["new", 2], "note": null, "id": 9007199254740993, "up": true,
    "x": "n/a", "one": 1.0, "v": "1.10", "o": {"b": 1, "a": [2]}, "nan": NaN, "huge": 1e999, "price": "1.249 €",
    "rows": [{"n": 1}, {"n": "7"}, {"n": 9}, {"n": "?"}]}"""


@pytest.mark.parametrize(
    ("condition", "holds", "value"),
    [
        (at("load", "gt", 0.5), True, 0.7),
        (at("q[1]", "gte", 512.25), True, 512.25),
        (at("q[1]", "eq", 512.25), True, "512.25"),
        (at("load", "eq", "0.70"), True, 0.7),
        (at("v", "eq", "1.1"), False, "1.10"),
        (at("one", "eq", 1), True, 1),
        (at("id", "eq", 9007199254740992), False, 9007199254740993),
        (at("id", "gt", 9007199254740992), True, 9007199254740993),
        (at("up", "eq", 1), False, True),
        (at("up", "gt", 0), None, None),
        (at("o", "eq", {"a": [2.0], "b": 1}), True, {"a": [2], "b": 1}),
        (at("x", "eq", "N/A"), False, "n/a"),
        (at("x", "eq", "N/A", ignore_case=True), True, "n/a"),
        (at("x", "ne", "ok"), True, "n/a"),
        (at("x", "lt", 1), None, None),
        (at("x", "contains", "/a"), True, "n/a"),
        (at("tags", "contains", "new"), True, ["new", 2]),
        (at("tags", "contains", "ne"), False, ["new", 2]),
        (at("o", "contains", "b"), True, {"a": [2], "b": 1}),
        (at("note", "exists"), True, True),
        (at("note", "eq", None), True, None),
        (at("nan", "gt", 0), None, None),
        (at("huge", "exists"), True, True),
        (at("price", "gt", 0), None, None),
        (at("price", "gt", 0, decimal=","), True, 1249),
        (at("nope", "exists", negated=True), True, False),
        (at("nope", "ne", 1), None, None),
        (at("nope", "eq", 1, negated=True), None, None),
        (at("rows[*].n", "gt", 5), True, [7, 9]),
        (at("rows[*].n", "gt", 50), False, []),
        (at("rows[*].n", "eq", 9, negated=True), False, [9]),
        (at("rows[?(@.n==3)].n", "ne", 1), None, None),
    ],
)
def test_a_condition_on_json(condition, holds, value):
    reading = reading_of(condition, DOCUMENT, JSON)
    assert (reading.holds, reading.value, type(reading.value)) == (holds, value, type(value))


@pytest.mark.parametrize(
    "page",
    [
        '<script class=d type=application/json>{"props": {"seats": 2}}</script>',
        '<script class=d>{"other": 1}</script><script class=d>{</script><script class=d>{"props":{"seats":2}}</script>',
        '<script class=d>window.a = {}; window.state = {"props": {"seats": 2}}; start()</script>',
        '<script class=d><!-- {"props": {"seats": 2}} --></script>',
        "<div class=d hidden>{&quot;props&quot;: {&quot;seats&quot;: 2}}</div>",
    ],
)
def test_json_inside_a_page_is_read(page):
    watch = Watching(at("props.seats", "gt", 0, selector=".d"))
    assert (watch.check(page).details, watch.codes) == ({"value": 2}, [])


def test_an_element_without_json_fails_the_check():
    with pytest.raises(CheckFailed, match="holds no valid JSON"):
        reading_of(at("a", "exists", selector="p"), "<p>words")


def test_an_empty_text_file_proves_no_absence():
    assert reading_of(phrase("error", negated=True), " \n", TEXT).holds is None


def test_the_digest_follows_the_whole_value_and_nothing_else():
    watch, long = Watching(text("contains", "x")), "x" * 20_000
    digests = [watch.check(f"<p class=s>{long}{end}<p>{other}").digest for end, other in ("a1", "a2", "b2")]
    assert digests[0] == digests[1] != digests[2]


@pytest.mark.parametrize("condition", [phrase("gate 14"), text("contains", "gate 14"), text("regex", r"Gate \d+")])
def test_the_excerpt_is_from_around_the_match(condition):
    filler = "<p>Flüge nach Gießen.</p>" * 900
    reading = reading_of(condition, f"<div class=s>{filler}<p>Now boarding at Gate 14</p>{filler}</div>")
    assert "boarding at Gate 14" in reading.excerpt
    assert reading.value is True or ("Gate 14" in reading.details["value"] and reading.truncated)


@pytest.mark.parametrize(("status", "holds"), [(200, [True, True]), (503, [False, None]), (0, [False, None])])
def test_an_error_status_is_a_reading_for_status_alone(status, holds):
    watch = Watching({"type": "status", "op": "eq", "value": 200}, at("a", "exists"))
    assert watch.check({"a": 1} if status == 200 else "", status=status).value == status
    assert ([reading.holds for reading in watch.readings], watch.codes) == (holds, [])


@pytest.mark.parametrize("op", ["eq", "equals"])
def test_eq_and_equals_mean_the_same(op):
    assert reading_of({"type": "selector_text", "selector": "p", "op": op, "value": "done"}, "<p>Done").holds
    assert reading_of({"type": "json_path", "path": "v", "op": op, "value": 1}, {"v": 1}).holds
    assert reading_of({"type": "status", "op": op, "value": 404}, "up").holds is False


@pytest.mark.parametrize(
    ("test", "values", "holds"),
    [
        ({"op": "regex", "value": r"^v2\."}, ["v1.2.0", "v2.0"], True),
        ({"op": "regex", "value": "5 €"}, ["5\xa0€"], True),
        ({"op": "regex", "value": "^ok$"}, ["OK"], False),
        ({"op": "regex", "value": "^ok$", "ignore_case": True}, ["OK"], True),
        ({"op": "regex", "value": ".*"}, [None, {}], False),
        ({"op": "eq", "value": "done", "every": True}, ["done", "queued"], False),
        ({"op": "eq", "value": "done", "every": True}, ["done", "done"], True),
        ({"op": "eq", "value": "done", "every": True, "negated": True}, ["done", "queued"], True),
        ({"op": "eq", "value": "done", "every": True}, [], None),
        ({"op": "lt", "value": 5, "every": True}, [1, None], None),
        ({"op": "lt", "value": 5, "every": True}, [9, None], False),
        ({"op": "gte", "value": "1.10", "compare_as": "version"}, ["v1.9.4", "v1.10.0-rc.1"], False),
        ({"op": "equals", "value": "1.10", "compare_as": "version"}, ["v1.10.0"], True),
        ({"op": "ne", "value": "1.10", "compare_as": "version"}, ["latest"], None),
    ],
)
def test_regexes_versions_and_every_in_json(test, values, holds):
    assert reading_of({"type": "json_path", "path": "[*]", **test}, values).holds is holds


def test_an_element_is_compared_as_a_version():
    newer = {"type": "selector_text", "selector": "p", "op": "gt", "value": "3.9", "compare_as": "version"}
    assert reading_of(newer, "<p>Python v3.12").details == {"value": "Python v3.12"}


def test_a_json_string_equals_the_same_letters_in_another_unicode_form():
    assert reading_of(at("name", "eq", "Caf\u00e9"), {"name": "Cafe\u0301"}).holds
