"""The store, in one DynamoDB table."""

import random
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

from botocore.exceptions import BotoCoreError, ClientError

from wakewhen.platforms.aws import rows
from wakewhen.platforms.aws.rows import Row
from wakewhen.storage.items import ANY, Address, Change, Conflict, Delete, Item, Put, StoreUnavailable, check_size

if TYPE_CHECKING:
    from mypy_boto3_dynamodb import DynamoDBClient

KEYS_PER_BATCH = 100
END_OF_TIME = 1e100
"""DynamoDB has no infinity."""

ATTEMPTS = 12
FIRST_PAUSE = 0.02
LONGEST_PAUSE = 1.0
TEMPORARY_REASONS = ("TransactionConflict", "ThrottlingError", "ProvisionedThroughputExceeded")
"""Why a transaction may be cancelled and yet go through later. botocore retries none of these."""


@contextmanager
def _as_unavailable() -> Iterator[None]:
    try:
        yield
    except (BotoCoreError, ClientError) as error:
        raise StoreUnavailable(f"DynamoDB: {error}") from error


class DynamoStore:
    def __init__(self, client: "DynamoDBClient", table: str, sleep: Callable[[float], None] = time.sleep) -> None:
        self._client = client
        self._table = table
        self._sleep = sleep

    def get(self, address: Address) -> Item | None:
        row = self._row(rows.key(address)) if rows.can_be_key(*address) else None
        return rows.item_of(row) if row else None

    def get_many(self, addresses: Sequence[Address]) -> list[Item | None]:
        # A batch may not name a key twice.
        keys = [rows.key(address) for address in dict.fromkeys(addresses) if rows.can_be_key(*address)]
        found = {
            rows.address_of(row): rows.item_of(row)
            for start in range(0, len(keys), KEYS_PER_BATCH)
            for row in self._batch(keys[start : start + KEYS_PER_BATCH])
        }
        return [found.get(address) for address in addresses]

    def query(self, partition: str, prefix: str = "", after: str = "", limit: int | None = None) -> list[Item]:
        after = after.encode()[: rows.KEY_BYTES].decode(errors="ignore")
        is_past_prefix = after > prefix and not after.startswith(prefix)
        if is_past_prefix or not rows.can_be_key(partition, prefix or partition):
            return []
        request = self._within(partition)
        if prefix:
            request["KeyConditionExpression"] += " AND begins_with(n, :prefix)"
            request["ExpressionAttributeValues"][":prefix"] = {"S": prefix}
        if after and after.startswith(prefix):
            request["ExclusiveStartKey"] = rows.key(Address(partition, after))
        return [rows.item_of(row) for row in self._paged(request, limit)]

    def search(self, partition: str, words: Sequence[str], after: str, limit: int) -> list[Item]:
        """Return every item, and let the caller filter: DynamoDB also bills for the items that a filter drops."""
        return self.query(partition, after=after, limit=limit)

    def due(self, lane: str, until: float, limit: int | None = None) -> list[Address]:
        request = {
            "IndexName": rows.DUE_INDEX,
            "KeyConditionExpression": "l = :lane AND d <= :until",
            "ExpressionAttributeValues": {":lane": {"S": lane}, ":until": rows.number(min(until, END_OF_TIME))},
        }
        return [rows.address_of(row) for row in self._paged(request, limit)]

    def count(self, address: Address) -> int:
        row = self._row(rows.counter_key(address))
        return int(rows.readable(row)["c"]["N"]) if row else 0

    def write(self, *changes: Change, sync: bool = True) -> None:
        check_size(changes)
        with _as_unavailable():
            for _ in self._attempts("other writes kept these items busy"):
                if self._tried(changes):
                    return

    def retire(self, partition: str, ttl: int) -> None:
        """Shorten the TTL of every item in a partition. It is safe to interrupt and repeat."""
        outlives = "(attribute_not_exists(t) OR t > :ttl)"
        values = {":ttl": rows.number(ttl)}
        request: Row = {**self._within(partition), "FilterExpression": outlives, "ProjectionExpression": "p, n"}
        request["ExpressionAttributeValues"] |= values

        def shorten(key: Row) -> None:
            with suppress(self._client.exceptions.ConditionalCheckFailedException):
                self._client.update_item(
                    TableName=self._table,
                    Key=key,
                    UpdateExpression="SET t = :ttl",
                    ConditionExpression=f"attribute_exists(p) AND {outlives}",
                    ExpressionAttributeValues=values,
                )

        with _as_unavailable(), ThreadPoolExecutor(8) as pool:
            list(pool.map(shorten, self._paged(request)))

    def _attempts(self, trouble: str) -> Iterator[None]:
        yield
        for attempt in range(ATTEMPTS - 1):
            self._sleep(random.uniform(0, min(FIRST_PAUSE * 2**attempt, LONGEST_PAUSE)))
            yield
        raise StoreUnavailable(f"DynamoDB: {trouble}")

    def _row(self, key: Row) -> Row | None:
        with _as_unavailable():
            return self._client.get_item(TableName=self._table, Key=key, ConsistentRead=True).get("Item")

    def _batch(self, keys: Sequence[Any]) -> Iterator[Row]:
        """Read up to 100 keys, asking again for those that a reply left out."""
        for _ in self._attempts("the table is too busy to be read"):
            with _as_unavailable():
                reply = self._client.batch_get_item(RequestItems={self._table: {"Keys": keys, "ConsistentRead": True}})
            yield from reply["Responses"].get(self._table, ())
            if not (left := reply.get("UnprocessedKeys", {}).get(self._table)):
                return
            keys = left["Keys"]

    @staticmethod
    def _within(partition: str) -> Row:
        return {
            "KeyConditionExpression": "p = :partition",
            "ExpressionAttributeValues": {":partition": {"S": partition}},
            "ConsistentRead": True,
        }

    def _paged(self, request: Row, limit: int | None = None) -> Iterator[Row]:
        taken = 0
        while True:
            if limit:
                request["Limit"] = limit - taken
            with _as_unavailable():
                page = self._client.query(TableName=self._table, **request)
            yield from page["Items"]
            taken += len(page["Items"])
            if taken == limit or "LastEvaluatedKey" not in page:
                return
            request["ExclusiveStartKey"] = page["LastEvaluatedKey"]

    def _tried(self, changes: Sequence[Change]) -> bool:
        """Try the write once. Return False if it failed for a temporary reason."""
        errors = self._client.exceptions
        try:
            self._send(changes)
        except errors.ConditionalCheckFailedException:
            raise Conflict(changes[0]) from None
        except errors.TransactionConflictException:
            return False
        except errors.TransactionCanceledException as error:
            for change, reason in zip(changes, error.response.get("CancellationReasons", ()), strict=False):
                if reason["Code"] == "ConditionalCheckFailed":
                    raise Conflict(change) from None
                if reason["Code"] in TEMPORARY_REASONS:
                    return False
            raise
        return True

    def _send(self, changes: Sequence[Change]) -> None:
        """Send the changes as a transaction, unless there is just one and it is safe to repeat.

        A transaction costs double, but its token stops botocore's retries from applying it twice.
        """
        actions: list[Any] = [{kind: {"TableName": self._table, **body}} for kind, body in map(rows.action_of, changes)]
        match changes:
            case [Put()]:
                self._client.put_item(**actions[0]["Put"])
            case [Delete(expect=expect)] if expect == ANY:
                self._client.delete_item(**actions[0]["Delete"])
            case _:
                self._client.transact_write_items(TransactItems=actions)
