"""Counts calls to AWS as they are made, in the units in which they are billed."""

import math
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from wakewhen.model.limits import KB
from wakewhen.platforms.aws.rows import Row, address_of
from wakewhen.storage.items import Address


def size_of(row: Mapping[str, Any]) -> int:
    """DynamoDB counts names and values. A number is taken at a byte a digit, which is too much."""
    return sum(len(name) + len(_bytes(value)) for name, typed in row.items() for value in typed.values())


def _bytes(value: str | bytes) -> bytes:
    return value.encode() if isinstance(value, str) else value


def _units(size: int, unit: int) -> int:
    return max(math.ceil(size / unit), 1)


class Ledger:
    """It remembers what was written, since a write is billed by the larger of the old item and the new."""

    def __init__(self) -> None:
        self.used: defaultdict[str, float] = defaultdict(float)
        self.rows: dict[Address, Row] = {}

    def record(self, operation: str, request: Row, reply: Row) -> None:
        self.used["calls"] += 1
        match operation:
            case "GetItem":
                self._read(size_of(reply.get("Item", {})))
            case "BatchGetItem":
                ((table, asked),) = request["RequestItems"].items()
                found = reply["Responses"].get(table, [])
                for size in [*map(size_of, found), *[0] * (len(asked["Keys"]) - len(found))]:
                    self._read(size)
            case "Query":
                self._read(sum(map(size_of, reply["Items"])), 1 if request.get("ConsistentRead") else 0.5)
            case "PutItem" | "DeleteItem" | "UpdateItem":
                self._write(operation.removesuffix("Item"), request, times=1)
            case "TransactWriteItems":
                for action in request["TransactItems"]:
                    ((kind, details),) = action.items()
                    self._write(kind, details, times=2)
            case "SendMessageBatch":
                self.used["queue requests"] += 1
            case "PutEvents":
                self.used["bus events"] += len(request["Entries"])

    def _read(self, size: int, share: float = 1) -> None:
        self.used["bytes read"] += size
        self.used["reads"] += share * _units(size, 4 * KB)

    def _write(self, kind: str, request: Row, times: int) -> None:
        address = address_of(request.get("Item") or request["Key"])
        old = self.rows.get(address, {})
        self.rows[address] = new = request["Item"] if kind == "Put" else {} if kind == "Delete" else old
        self.used["bytes written"] += size_of(new)
        self.used["writes"] += times * _units(max(size_of(old), size_of(new)), KB)
        was, now = ((row["l"], row["d"]) if "l" in row else None for row in (old, new))
        if was != now:
            self.used["writes"] += bool(was) + bool(now)
