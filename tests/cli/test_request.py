"""Flags and files become the request that the user meant, or a message that says why not."""

import json
import shlex

import click
import pytest

from wakewhen.cli.options import duration
from wakewhen.cli.watches.request import request_from
from wakewhen.cli.watches.start import start
from wakewhen.model.requests import parse
from wakewhen.watches.starting.requests import start_model

URL = "https://shop.example/lamp"


def request(line):
    """It is also held against the service's own model."""
    made = request_from(start.make_context("start", shlex.split(line)).params)
    parse(start_model(made), made)
    return made


def of(kind, **fields):
    return {"type": kind, **{name.rstrip("_"): value for name, value in fields.items()}}


@pytest.mark.parametrize(
    ("flags", "conditions"),
    [
        ("", [of("content_changed")]),
        ("--selector main", [of("content_changed", selector="main")]),
        ("--text a --no-text b", [of("text_contains", value="a"), of("text_contains", value="b", not_=True)]),
        ("--contains a --not --match-case", [of("text_contains", value="a", not_=True, ignoreCase=False)]),
        ("--regex v2 --ignore-case", [of("selector_text", selector="body", op="regex", value="v2", ignoreCase=True)]),
        ("--selector .a --equals 3", [of("selector_text", selector=".a", op="equals", value="3")]),
        ("--selector .a --missing", [of("selector_exists", selector=".a", not_=True)]),
        ("--selector a --attribute href", [of("selector_text", selector="a", attribute="href", op="changed")]),
        (
            "--selector .a --below 9.50 --decimal , --text x",
            [of("selector_text", selector=".a", op="lt", value="9.50", decimal=","), of("text_contains", value="x")],
        ),
        (
            "--path n --at-least 1 --rose 5% --not",
            [
                of("json_path", path="n", op="gte", value="1", not_=True),
                of("json_path", path="n", op="rose", value="5%"),
            ],
        ),
        ("--path ok --equals true", [of("json_path", path="ok", op="eq", value=True)]),
        ("--path v --equals 1.10", [of("json_path", path="v", op="eq", value="1.10")]),
        ("""--path v --equals '"3"'""", [of("json_path", path="v", op="eq", value="3")]),
        ("--path v --selector script --exists", [of("json_path", path="v", selector="script", op="exists")]),
        ("--path v --regex ^2", [of("json_path", path="v", op="regex", value="^2")]),
        ("--path v --equals 2 --as-version", [of("json_path", path="v", op="eq", value="2", as_="version")]),
        ("--path a[*] --above 1 --every-match", [of("json_path", path="a[*]", op="gt", value="1", every=True)]),
        ("--path a[*].n --item-key sku", [of("json_path", path="a[*].n", op="changed", key="sku")]),
        ("--in-stock --variant XL", [of("product", field="inStock", op="eq", value=True, variant="XL")]),
        ("--new-items", [of("new_items")]),
        ("--new-items --path a --item-key n --regex x", [of("new_items", path="a", key="n", regex="x")]),
        ("--product price --dropped 10", [of("product", field="price", op="dropped", value="10")]),
        ("--in-stock", [of("product", field="inStock", op="eq", value=True)]),
        ("--status '>=500' --status changed", [of("status", op="gte", value=500), of("status", op="changed")]),
        ("--condition '{type: status, op: ne, value: 200}'", [of("status", op="ne", value=200)]),
    ],
)
def test_flags_make_conditions(flags, conditions):
    made = request(f"{URL} {flags}")["conditions"]
    assert [{name: value for name, value in each.items() if name != "id"} for each in made] == conditions


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("", "Give a URL"),
        ("shop.example", "starts with https://"),
        (f"{URL} --below 3", "where to look"),
        (f"{URL} --selector .a --selector .b", "once"),
        (f"{URL} --selector .a --text x", "whole page"),
        (f"{URL} --changed --not", "--not needs"),
        (f"{URL} --status 200 --ignore-case", "test of text"),
        (f"{URL} --status up", "such as 200"),
        (f"{URL} --new-items --contains a --contains b", "one --contains"),
        (f"{URL} --item-key id", "--new-items"),
        (f"{URL} --text a --variant XL", "--product"),
        (f"{URL} --path a[*] --changed --every-match", "--every-match needs"),
        (f"{URL} --status 200 --as-version", "--as-version needs"),
        (f"{URL} --report a[b=c]", "a name, ="),
        (f"{URL} --header nothing", "colon"),
        (f"{URL} --state {{}}", "--script"),
        (f"{URL} --every soon", "such as 45s"),
        ("--script a.js --text x", "no URL or conditions"),
    ],
)
def test_flags_that_make_no_sense_are_refused(line, said, tmp_path):
    (tmp_path / "a.js").write_text("emit(1)")
    with pytest.raises(click.UsageError, match=said):
        request(line)


def test_a_report_is_split_at_its_first_equals_sign():
    assert request(f"{URL} --report link=a[rel=next] --report title=h1")["report"] == {
        "link": "a[rel=next]",
        "title": "h1",
    }


@pytest.mark.parametrize(("text", "seconds"), [("45", 45), ("5m", 300), ("1h30m", 5400), ("1d 2h", 93600)])
def test_durations(text, seconds):
    assert duration(text) == seconds


@pytest.mark.parametrize("text", ["", "1.5h", "-5m", "1M", "1h30", "1 5m"])
def test_an_unclear_duration_is_refused(text):
    with pytest.raises(ValueError, match="not a duration"):
        duration(text)


def test_flags_are_laid_over_a_file(tmp_path):
    (tmp_path / "w.yaml").write_text(
        f"url: {URL}\nttlSeconds: 90\nintervalSeconds:\nname: a\nignore: [{{selector: nav}}]"
    )
    assert request("w.yaml --name b --text x --cooldown 1h --ignore-regex z --all --confirm 2 --header A:b:c") == {
        "url": URL,
        "name": "b",
        "conditions": [{"id": "text_contains", "type": "text_contains", "value": "x"}],
        "intervalSeconds": 60,
        "ttlSeconds": 90,
        "firePolicy": "cooldown",
        "cooldownSeconds": 3600,
        "mode": "all",
        "confirmChecks": 2,
        "ignore": [{"selector": "nav"}, {"regex": "z"}],
        "headers": {"A": "b:c"},
    }


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_files_read_the_same_however_they_were_saved(encoding, newline, tmp_path):
    fields = {"url": URL, "note": "größer 価格"}
    files = {"w.json": json.dumps(fields, indent="\t", ensure_ascii=False), "w.yml": f"url: {URL}\nnote: größer 価格\n"}
    for name, text in {**files, "price.js": "emit('価格')"}.items():
        (tmp_path / name).write_text(text, encoding, newline=newline)
    assert [request(name)["note"] for name in files] == [fields["note"]] * 2
    assert request("--script price.js --every 5m") == {"script": "emit('価格')", "name": "price", "interval": 300}


@pytest.mark.parametrize(
    ("written", "value"),
    [
        *((text, text) for text in ("no", "on", "1.10", "007", "12:30", "2027-01-02", "1e3", "0x1F", "1_000", ".inf")),
        ("True", True),
        ("null", None),
        ("12", 12),
        ("-1.5", -1.5),
        ('"12"', "12"),
        ("a # why", "a"),
    ],
)
def test_yaml_has_no_surprises(written, value, tmp_path):
    (tmp_path / "w.yaml").write_text(
        f"url: {URL}\nconditions:\n- type: json_path\n  path: v\n  op: eq\n  value: {written}"
    )
    read = request("w.yaml")["conditions"][0]["value"]
    assert (read, type(read)) == (value, type(value))


ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(30))


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("w.yaml", b"url: x\nselector: #price", "line 2: # starts a comment"),
        ("w.yaml", b"selector: main #price", "line 1: # starts a comment"),
        ("w.yaml", b"conditions:\n\t- a", "line 2: .*not tabs"),
        ("w.yaml", b"url: a\nurl: b", "url is given twice"),
        ("w.yaml", b"url: a\n---\nurl: b", "single document"),
        ("w.yaml", b"", "is empty"),
        ("w.yaml", b"# nothing", "one object"),
        ("w.yaml", b"a: &a [*a]", "nested too deeply"),
        ("w.yaml", ALIASES.encode(), "aliases"),
        ("w.yaml", b"a: b\nnote: caf\xe9", "not UTF-8 at line 2"),
        ("w.json", b'{"url": "a",\n// why\n}', "line 2, column 1"),
        ("w.json", b'{"url": "a", "url": "b"}', "url is given twice"),
        ("w.json", b"[]", "one object"),
        ("w.json", b" " * 600_000, "over 512 KB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_says_why(name, content, said, tmp_path):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(ValueError, match=f"{name}.*{said}"):
        request(name)
