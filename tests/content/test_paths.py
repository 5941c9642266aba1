"""Paths into JSON."""

import copy

import pytest

from wakewhen.content.json import jsondata, paths

pytestmark = pytest.mark.filterwarnings("error")

ROWS = [
    {"name": "API", "status": "down", "load": "9.5", "x-rate": 1, "préis": 2, "@type": "a", "up": True},
    {"name": "it's", "status": "ok", "load": 12, "tags": ["x"], "up": 1},
]
DATA = {
    "rows": ROWS,
    "limit": 10,
    "x-rate": 1,
    "@type": 2,
    "価格": 3,
    "a.b": 4,
    "where": 5,
    "2027": 6,
    "true": 7,
    "two words": 8,
    "$ref": 9,
    "é\n": 10,
    "*": 11,
    "a]": 12,
    "none": None,
    "text": "abc",
}


@pytest.mark.parametrize(
    ("path", "found"),
    [
        *[
            (key, [DATA[key]])
            for key in ("x-rate", "@type", "価格", "where", "2027", "true", "two words", "$ref", "none")
        ],
        *[(path, [4]) for path in ("['a.b']", '$["a.b"]', "$.'a.b'", "$.['a.b']")],
        *[(path, ["API"]) for path in ("rows[0].name", "$.rows.0.name", ".rows[-2]['name']", "rows[ 0 ][name]")],
        (r"['\u00e9\n']", [10]),
        ("['*']", [11]),
        ("['a]']", [12]),
        ("$", [DATA]),
        *[(path, []) for path in ("rows[2]", "rows[-3]", "rows.name", "text[0]", "none.a", "limit[*]", "nope[*]")],
        *[
            (path, ["API", "it's"])
            for path in ("rows[*].name", "rows.*.name", "$..name", "rows[0,1].name", "rows[:].name")
        ],
        ("rows[1:].name", ["it's"]),
        ("rows[?(@.name=='API')].status", ["down"]),
        ('rows[?(@.name == "it\'s")].status', ["ok"]),
        (r"rows[?(@.name=='it\'s')].status", ["ok"]),
        (r"rows[?(@.name=='\u0041PI')].status", ["down"]),
        ("rows[?@.x-rate==1 && @.préis>1.5 && @.@type==='a'].name", ["API"]),
        ("rows[?(@.status=='down' || @.load>1e1)].name", ["API", "it's"]),
        ("rows[?(status==ok & @.load)].name", ["it's"]),
        ("rows[?@.tags[?@=='x']].name", ["it's"]),
        ("$ .rows [1] .name", ["it's"]),
        ("rows[::-1].name", ["it's", "API"]),
        ("$['limit','true']", [10, 7]),
        ("[2027]", [6]),
        ("rows[1,0:2].name", ["it's", "API", "it's"]),
        ("rows[*,'a',-1].name", ["API", "it's", "it's"]),
        *[(path, []) for path in ("rows['0']", "rows[::0]", "rows[?@.load==9.5]", "rows[?@.load=='12']")],
        *[(path, ["API"]) for path in ("lax $.rows[?@.load==9.5].name", "lax $.rows['0'].name")],
        ("rows[?(@.status!='ok' and @.load)].name", ["API"]),
        ("rows[?(@.load>$.limit)].name", ["it's"]),
        ("lax $.rows[?(@.load<$.limit)].name", ["API"]),
        ("rows[?(@.up==true)].name", ["API"]),
        ("rows[?(@.tags)].name", ["it's"]),
        ("rows[?(!@.tags)].name", ["API"]),
        ("rows[?(@.tags[0]=='x')].name", ["it's"]),
        (r"rows[?(@.load=~'^\d\.')].name", ["API"]),
        ("rows[?(@.name>5)]", []),
        ("$..[?(@.status=='ok')].load", [12]),
    ],
)
def test_a_path_finds_its_values(path, found):
    assert paths.compiled(path).find(DATA) == found


@pytest.mark.parametrize(
    "path",
    [
        "a.",
        "a[",
        "a]",
        "a[0]b",
        "a...b",
        "a['b]",
        "a[?(@.b=)]",
        "a[?(@.b=~'(')]",
        "a[?(1<@.b)]",
        "a[b=1]",
        "a[(1)]",
        "a[?]",
        "$[0,1:2:3:4]",
        "$[0,?@.a]",
        "$[?@.a,?@.b]",
        "$[1:2:3:4]",
        "$[?'a'==@.b]",
        "$[?true]",
        "$[?length(@.a)>1]",
        "$[?@.a + 1==2]",
        "$[?!(@.a==1)]",
        "a[?(@.`len`>1)]",
        "a[?(@. n&1& @.s=='x')]",
    ],
)
def test_a_malformed_path_is_refused(path):
    with pytest.raises(ValueError, match="not a valid path"):
        paths.compiled(path)


@pytest.mark.parametrize(
    ("path", "left"),
    [
        ("at", {"n": [1, 2, 3], "o": {"at": 2}}),
        ("$..at", {"n": [1, 2, 3], "o": {}}),
        ("n[0,2,0]", {"at": 1, "n": [2], "o": {"at": 2}}),
        ("n[?(@>1)]", {"at": 1, "n": [1], "o": {"at": 2}}),
    ],
)
def test_removing_takes_every_match(path, left):
    value = copy.deepcopy({"at": 1, "n": [1, 2, 3], "o": {"at": 2}})
    paths.compiled(path).remove(value)
    assert value == left


@pytest.mark.parametrize("key", [*DATA, "", "$", "it's", 'a"\\b', " a", "a\tb"])
def test_a_reported_path_finds_its_member(key):
    assert paths.compiled(jsondata.path_to("", key)).find({key: 1, "other": 2}) == [1]


@pytest.mark.parametrize(
    ("path", "location", "record_location"),
    [
        ("fires[*].size.acres", ("fires", 0, "size", "acres"), ("fires", 0)),
        ("fires[?@.id].size", ("fires", 0, "size"), ("fires", 0)),
        ("$..size.acres", ("fires", 0, "size", "acres"), ("fires", 0)),
        ("fires[-1].id", ("fires", 0, "id"), ()),
        ("fires[:]", ("fires", 0), ("fires", 0)),
    ],
)
def test_a_match_has_its_location_and_its_record(path, location, record_location):
    fire = {"id": "ash", "size": {"acres": 4}}
    data = {"fires": [fire]}
    [match] = paths.compiled(path).matches(data)
    assert (match.location, match.record_location) == (location, record_location)
    assert match.record is (fire if record_location else data)


def test_a_regex_in_a_filter_takes_linear_time():
    assert paths.compiled("[?@=~'(a+)+$']").find(["a" * 100 + "b"]) == []


@pytest.mark.parametrize(
    ("stored", "found"),
    [
        ("rows[?(@.load<10)].name", ["API"]),
        ("$.rows[?(@.load=='12')].name", ["it's"]),
        ("rows['0'].name", ["API"]),
        ("rows[1,5:7].name", ["it's"]),
        ("['limit',2027]", [10, 6]),
    ],
)
def test_a_path_of_format_1_finds_what_it_found_then(stored, found):
    assert paths.compiled(paths.from_format_1(stored)).find(DATA) == found


@pytest.mark.parametrize("stored", ["$", "rows[0].name", "rows[*].x-rate", "rows[?(@.name=='API')].status"])
def test_a_path_of_format_1_that_means_the_same_is_kept(stored):
    assert paths.from_format_1(stored) == stored


def test_a_record_that_lacks_the_field_is_still_a_record():
    path = paths.compiled("rows[*].tags")
    found = [(match.value, match.location) for match in path.records(DATA)]
    assert found == [(None, ("rows", 0)), (["x"], ("rows", 1, "tags"))]
    assert (path.records({"rows": []}), path.records({})) == ([], None)
