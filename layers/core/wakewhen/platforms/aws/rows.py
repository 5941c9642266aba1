"""How items and changes are written as DynamoDB rows and requests.

Attribute names are one letter because they are billed with every write: p(artition), n(ame), b(ody), s(tamp),
f(ormat), t(tl), l(ane), d(ue) and c(ount). template.yaml names some of them too.
"""

from collections.abc import Mapping
from typing import Any, TypeAlias

from wakewhen.storage.items import ABSENT, ANY, FORMAT, Add, Address, Change, Delete, Due, Item, NewerFormat, Put

Row: TypeAlias = dict[str, Any]

DUE_INDEX = "due"
KEY_BYTES = 1024


def number(value: float) -> Row:
    return {"N": repr(value)}


def key(address: Address) -> Row:
    return {"p": {"S": address.partition}, "n": {"S": address.name}}


def counter_key(address: Address) -> Row:
    """Return a counter's key. Counters have their own partitions, so that no query of items returns one."""
    return key(Address(f"{address.partition}#count", address.name))


def can_be_key(*texts: str) -> bool:
    """Whether these texts are valid keys. DynamoDB rejects a lookup of others, where a caller expects a miss."""
    return all(0 < len(text.encode()) <= KEY_BYTES for text in texts)


def address_of(row: Mapping[str, Any]) -> Address:
    return Address(row["p"]["S"], row["n"]["S"])


def readable(row: Mapping[str, Any]) -> Mapping[str, Any]:
    if (found := int(row["f"]["N"])) > FORMAT:
        raise NewerFormat(found)
    return row


def item_of(row: Mapping[str, Any]) -> Item:
    return Item(
        address_of(readable(row)),
        row["b"]["B"],
        row["s"]["S"],
        int(row["t"]["N"]) if "t" in row else None,
        Due(row["l"]["S"], float(row["d"]["N"])) if "l" in row else None,
    )


def row_of(item: Item) -> Row:
    row = {**key(item.address), "b": {"B": item.body}, "s": {"S": item.stamp}, "f": number(FORMAT)}
    if item.ttl is not None:
        row["t"] = number(item.ttl)
    if item.due:
        row |= {"l": {"S": item.due.lane}, "d": number(item.due.at)}
    return row


def action_of(change: Change) -> tuple[str, Row]:
    """Return the change as an action of TransactWriteItems, without the table's name."""
    if isinstance(change, Put):
        return "Put", {"Item": row_of(change.item), **_expecting(change.expect, change.item.stamp)}
    if isinstance(change, Delete):
        return "Delete", {"Key": key(change.address), **_expecting(change.expect)}
    if isinstance(change, Add):
        return "Update", _adding(change)
    return "ConditionCheck", {"Key": key(change.address), "ConditionExpression": "attribute_exists(p)"}


def _expecting(expect: str, own_stamp: str | None = None) -> Row:
    if expect == ANY:
        return {}
    stamps = {":expected": None if expect == ABSENT else expect, ":own": own_stamp}
    values = {name: {"S": stamp} for name, stamp in stamps.items() if stamp is not None}
    clauses = ["attribute_not_exists(p)"] * (expect == ABSENT) + [f"s = {name}" for name in values]
    return {"ConditionExpression": " OR ".join(clauses), **({"ExpressionAttributeValues": values} if values else {})}


def _adding(add: Add) -> Row:
    values = {":amount": number(add.amount), ":format": number(FORMAT)}
    action = {"Key": counter_key(add.address), "ExpressionAttributeValues": values}
    if add.ttl is None:
        update = "ADD c :amount SET f = :format REMOVE t"
    else:
        update = "ADD c :amount SET f = :format, t = :ttl"
        values[":ttl"] = number(add.ttl)
    if add.limit is None:
        return {**action, "UpdateExpression": update}
    values[":room"] = number(add.limit - add.amount)
    fits = "c <= :room OR attribute_not_exists(c)" if add.amount <= add.limit else "c <= :room"
    return {**action, "UpdateExpression": update, "ConditionExpression": fits}
