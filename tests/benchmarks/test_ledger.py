"""Calls are counted in the units that AWS bills."""

import pytest

from benchmarks.ledger import Ledger


def row(size, due=None, name="n"):
    index = {"l": {"S": "lane"}, "d": {"N": str(due)}} if due else {}
    return {"p": {"S": "p"}, "n": {"S": name}, "b": {"B": bytes(size)}, **index}


def put(item):
    return "PutItem", {"Item": item}, {}


@pytest.mark.parametrize(
    ("calls", "unit", "amount"),
    [
        ([("GetItem", {}, {})], "reads", 1),
        ([("GetItem", {}, {"Item": row(4100)})], "reads", 2),
        ([("Query", {}, {"Items": [row(100)] * 10})], "reads", 0.5),
        ([("Query", {"ConsistentRead": True}, {"Items": [row(1000)] * 5})], "reads", 2),
        ([("BatchGetItem", {"RequestItems": {"t": {"Keys": [{}] * 3}}}, {"Responses": {"t": [row(9)]}})], "reads", 3),
        ([put(row(1000))], "writes", 1),
        ([put(row(3000)), put(row(10))], "writes", 3 + 3),
        ([put(row(3000)), ("DeleteItem", {"Key": row(0)}, {})], "writes", 3 + 3),
        ([put(row(10, due=5)), put(row(10, due=5))], "writes", 2 + 1),
        ([put(row(10, due=5)), put(row(10, due=6))], "writes", 2 + 3),
        ([("TransactWriteItems", {"TransactItems": [{"Put": {"Item": row(1500)}}]}, {})], "writes", 4),
        ([("SendMessageBatch", {"Entries": [{}] * 10}, {})], "queue requests", 1),
    ],
)
def test_units_follow_sizes_transactions_and_the_index(calls, unit, amount):
    ledger = Ledger()
    for call in calls:
        ledger.record(*call)
    assert ledger.used[unit] == amount
