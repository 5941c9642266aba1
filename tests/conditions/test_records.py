"""`changed` on a field of many records."""

import random

import pytest

from tests.conditions.watching import Watching, after
from wakewhen.model.errors import Refusal


def field(path="[*].n", **more):
    return {"type": "json_path", "path": path, "op": "changed", **more}


def fires(by="id", **values):
    return [{by: name, "n": value} for name, value in values.items()]


def changes(reading):
    return [(one["key"], one.get("previous"), one["value"]) for one in reading.details["changes"]]


@pytest.mark.parametrize(("by", "key"), [("id", None), ("UniqueId", None), ("url", None), ("name", "name")])
def test_joining_leaving_and_moving_are_not_changes(by, key):
    watch = Watching(field(key=key))
    for records in ([], fires(by, ash=1, elm=4), fires(by, oak=0, elm=4, ash=1), []):
        assert watch.check(records).holds is False
    reading = watch.check(fires(by, oak=5, elm=4))
    assert changes(reading) == [("oak", 0, 5)]
    assert "oak: 5" in reading.excerpt


def test_records_that_swap_their_values_have_changed():
    assert changes(after(field(), fires(a=1, b=2), fires(b=1, a=2))) == [("b", 2, 1), ("a", 1, 2)]


def test_a_field_that_appears_in_a_known_record_is_a_change():
    assert changes(after(field(), [{"id": 7}], [{"id": 7, "n": "done"}])) == [(7, None, "done")]


def test_the_members_of_an_object_are_known_by_name():
    old, new = {"api": {"n": 1}}, {"web": {"n": 1}, "api": {"n": 2}}
    assert changes(after(field("$.*.n"), old, new)) == [("api", 1, 2)]


def test_records_inside_a_page_are_compared_too():
    pages = (f'<script>[{{"id": 1, "n": {value}}}]</script>Fires' for value in (1, 2))
    assert changes(after(field(selector="script"), *pages)) == [(1, 1, 2)]


def test_the_first_list_settles_the_key():
    old = [{"jobId": 1, "runId": 5, "n": 1}]
    new = [{"jobId": 1, "runId": 5, "n": 2}, {"jobId": 2, "runId": 5, "n": 1}]
    assert changes(after(field(), old, new)) == [("1 5", 1, 2)]


@pytest.mark.parametrize("path", ["[*].id", "[*]", "[:1].n"])
def test_ids_whole_records_and_places_are_compared_as_a_list(path):
    assert after(field(path), fires(a=1), fires(b=2, a=1)).holds


def test_no_change_is_lost_or_invented_when_ids_come_and_go():
    watch = Watching(field())
    checks = [[{"n": 1}], fires(a=1), [{"n": 1}], fires(a=2), [{"n": 3}]]
    assert [watch.check(records).details.get("previous") for records in checks] == [None, None, None, [1], [2]]


def test_a_list_that_disappears_is_a_change():
    assert after(field("rows[*].n"), {"rows": fires(a=1)}, {}).details == {"value": [], "previous": [1]}


def test_a_quiet_check_loads_and_stores_nothing():
    watch = Watching(field())
    watch.check(fires(a=1, b=2))
    watch.check(fires(a=1, b=2))
    assert (watch.loads, watch.writes) == (0, 1)


def test_a_key_that_finds_nothing_is_unknown():
    watch = Watching(field(key="sku"))
    assert (watch.check(fires(a=1)).holds, watch.codes) == (None, ["no_match"])


def test_a_key_needs_many_records():
    with pytest.raises(Refusal, match="many records"):
        Watching(field("a.n", key="id"))


def test_values_too_large_to_keep_are_still_compared():
    rng = random.Random(1)
    rows = [{"id": number, "n": rng.randbytes(200).hex()} for number in range(2000)]
    reading = after(field(), rows, [*rows[1:-1], {"id": 1999, "n": "new"}])
    assert (reading.details, reading.truncated) == ({"changes": [{"key": 1999, "value": "new"}]}, True)
