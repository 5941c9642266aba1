"""What both stores promise."""

import math
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from tests.dynamo import dynamo_store
from wakewhen.platforms.local.sqlite import SqliteStore
from wakewhen.storage.items import (
    ABSENT,
    ANY,
    ITEM_BYTES,
    WRITE_CHANGES,
    Add,
    Address,
    Conflict,
    Delete,
    Due,
    Item,
    Put,
    Require,
)

HERE, THERE, COUNTER = Address("w#1", "here"), Address("w#2", "there"), Address("q#1", "live")


@pytest.fixture(params=["sqlite", "dynamodb"])
def store(request, tmp_path):
    with dynamo_store() if request.param == "dynamodb" else closing(SqliteStore(tmp_path / "db")) as store:
        yield store


def item(address=HERE, stamp="first", body=b"body", **more):
    return Item(address, body, stamp, **more)


def named(*names, partition="w#1"):
    return [Put(item(Address(partition, name))) for name in names]


def names(items):
    return [found.address.name for found in items]


def lands(store, *changes):
    try:
        store.write(*changes)
    except Conflict:
        return False
    return True


@pytest.mark.parametrize(
    "stored",
    [
        item(),
        item(body=b""),
        item(body=bytes(range(256))),
        item(body=b"x" * ITEM_BYTES),
        item(Address("o#価格", "a b/#\U0001f600")),
        item(ttl=1),
        item(ttl=4_000_000_000, due=Due("live", 1798879200.123456)),
        item(due=Due("live", 0)),
    ],
    ids=["plain", "empty", "binary", "largest", "unicode", "past its ttl", "due", "due at zero"],
)
def test_an_item_comes_back_as_it_was_put(store, stored):
    store.write(Put(stored))
    assert store.get(stored.address) == stored
    assert store.get_many([stored.address]) == [stored]
    assert store.query(stored.address.partition) == [stored]


@pytest.mark.parametrize(
    "address", [THERE, Address("w#1", ""), Address("", "here"), Address("w" * 3000, "a"), Address("w#1", "é" * 600)]
)
def test_any_other_address_holds_nothing(store, address):
    store.write(Put(item()))
    assert store.get(address) is None
    assert store.get_many([address, HERE]) == [None, item()]
    assert store.query(address.partition, address.name or "x") == []


def test_many_are_returned_in_the_order_asked(store):
    store.write(*named(*map(str, range(0, 200, 2))))
    asked = [*range(249, -1, -1), 0, 0]
    found = store.get_many([Address("w#1", str(n)) for n in asked])
    assert [each and each.address.name for each in found] == [str(n) if n < 200 and n % 2 == 0 else None for n in asked]
    assert store.get_many([]) == []


@pytest.mark.parametrize(
    ("asked", "expected"),
    [
        ({}, ["Z", "d", "e#1", "e#2", "e#3", "s", "é"]),
        ({"prefix": "e#"}, ["e#1", "e#2", "e#3"]),
        ({"prefix": "d"}, ["d"]),
        ({"prefix": "d", "after": "d"}, []),
        ({"prefix": "e#", "after": "e#1"}, ["e#2", "e#3"]),
        ({"prefix": "e#", "after": "e#15"}, ["e#2", "e#3"]),
        ({"prefix": "e#", "after": "e#1" + "x" * 2000}, ["e#2", "e#3"]),
        ({"prefix": "e#", "after": "a"}, ["e#1", "e#2", "e#3"]),
        ({"prefix": "e#", "after": "f"}, []),
        ({"after": "e#3"}, ["s", "é"]),
        ({"prefix": "e#", "limit": 2}, ["e#1", "e#2"]),
        ({"prefix": "e#", "limit": 9}, ["e#1", "e#2", "e#3"]),
    ],
)
def test_a_query_selects_by_name(store, asked, expected):
    store.write(*named("s", "e#2", "é", "d", "e#3", "Z", "e#1"), *named("e#0", partition="w#10"))
    assert names(store.query("w#1", **asked)) == expected


def test_a_query_is_not_cut_short_by_large_items(store):
    store.write(*[Put(item(Address("w#1", str(n)), body=b"x" * 300_000)) for n in range(9)])
    assert names(store.query("w#1")) == list("012345678")
    assert names(store.query("w#1", limit=7)) == list("0123456")


def test_due_gives_one_lane_earliest_first(store):
    lanes = {"c": Due("live", 30), "a": Due("live", 100), "b": Due("live", 9.5), "x": Due("other", 1), "y": None}
    store.write(*[Put(item(Address(name, name), due=due)) for name, due in lanes.items()])
    assert [address.name for address in store.due("live", 30)] == ["b", "c"]
    assert [address.name for address in store.due("live", math.inf)] == ["b", "c", "a"]
    assert store.due("live", 100, limit=1) == [Address("b", "b")]


def test_a_put_replaces_the_ttl_and_the_lane(store):
    store.write(Put(item(ttl=5, due=Due("live", 1))))
    store.write(Put(item(stamp="second"), "first"))
    assert store.get(HERE) == item(stamp="second")
    assert store.due("live", 9) == []


@pytest.mark.parametrize("alone", [True, False], ids=["alone", "in company"])
@pytest.mark.parametrize(
    ("change", "if_present", "if_absent"),
    [
        (Put(item(stamp="second"), ANY), True, True),
        (Put(item(stamp="second"), ABSENT), False, True),
        (Put(item(stamp="second"), "first"), True, False),
        (Put(item(stamp="second"), "stale"), False, False),
        (Put(item(stamp="first"), "stale"), True, False),
        (Put(item(stamp="first"), ABSENT), True, True),
        (Delete(HERE), True, True),
        (Delete(HERE, ABSENT), False, True),
        (Delete(HERE, "first"), True, False),
        (Delete(HERE, "stale"), False, False),
        (Require(HERE), True, False),
    ],
)
def test_a_change_lands_only_on_what_it_expects(store, change, if_present, if_absent, alone):
    company = [] if alone else [Put(item(THERE))]
    result = change.item if isinstance(change, Put) else item() if isinstance(change, Require) else None
    for before, expected in ((None, if_absent), (item(), if_present)):
        store.write(Put(before) if before else Delete(HERE))
        assert lands(store, *company, change) == expected
        assert store.get(HERE) == (result if expected else before)


def test_a_conflict_changes_nothing_and_names_the_first_cause(store):
    store.write(Put(item()))
    first = Require(Address("k#1", "key"))
    with pytest.raises(Conflict) as raised:
        store.write(Put(item(THERE)), Add(COUNTER, 1), first, Delete(HERE, "stale"))
    assert raised.value.change == first
    assert (store.get_many([HERE, THERE]), store.count(COUNTER)) == ([item(), None], 0)


@pytest.mark.parametrize(
    ("steps", "landed", "total"),
    [
        ([(1, None), (4, None), (-2, None)], [True, True, True], 3),
        ([(1, 2), (1, 2), (1, 2)], [True, True, False], 2),
        ([(1, 0)], [False], 0),
        ([(3, 2), (2, 2)], [False, True], 2),
        ([(-2, None), (3, 1)], [True, True], 1),
    ],
)
def test_a_counter_never_passes_its_limit(store, steps, landed, total):
    assert [lands(store, Add(COUNTER, amount, limit, ttl=9)) for amount, limit in steps] == landed
    assert store.count(COUNTER) == total
    assert store.query(COUNTER.partition) == []


def test_racing_writers_have_one_winner(store):
    store.write(Put(item()))
    with ThreadPoolExecutor(8) as pool:
        won = list(pool.map(lambda n: lands(store, Put(item(stamp=str(n)), "first"), Add(COUNTER, 1)), range(8)))
    assert (store.get(HERE).stamp, sum(won), store.count(COUNTER)) == (str(won.index(True)), 1, 1)


def test_retiring_only_brings_ttls_forward(store):
    ttls = {"a": None, "b": 50, "c": 500}
    store.write(Put(item(THERE)), *[Put(item(Address("w#1", name), ttl=ttl)) for name, ttl in ttls.items()])
    store.retire("w#1", 100)
    assert [(each.ttl, each.stamp) for each in store.query("w#1")] == [(100, "first"), (50, "first"), (100, "first")]
    assert store.get(THERE).ttl is None


@pytest.mark.parametrize(
    "changes",
    [
        [Put(item(body=b"x" * (ITEM_BYTES + 1)))],
        named(*map(str, range(WRITE_CHANGES + 1))),
        [Put(item(Address("w#1", str(n)), body=b"x" * ITEM_BYTES)) for n in range(11)],
    ],
    ids=["item", "changes", "bytes"],
)
def test_a_write_past_the_limits_is_refused(store, changes):
    with pytest.raises(ValueError, match="over the store's limits"):
        store.write(*changes)
    assert store.query("w#1") == []
