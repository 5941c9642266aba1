"""The store, in one SQLite file."""

import sqlite3
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from wakewhen.storage.items import (
    ABSENT,
    ANY,
    FORMAT,
    PENDING,
    Add,
    Address,
    Change,
    Conflict,
    Delete,
    Due,
    Item,
    NewerFormat,
    Put,
    StoreUnavailable,
    check_size,
)

SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS items (
    part TEXT NOT NULL, name TEXT NOT NULL, stamp TEXT NOT NULL, ttl INTEGER, lane TEXT, due REAL, body BLOB NOT NULL,
    UNIQUE (part, name)
);
CREATE INDEX IF NOT EXISTS items_due ON items (lane, due) WHERE lane IS NOT NULL;
CREATE INDEX IF NOT EXISTS items_ttl ON items (ttl) WHERE ttl IS NOT NULL;
CREATE TABLE IF NOT EXISTS counters (
    part TEXT NOT NULL, name TEXT NOT NULL, value INTEGER NOT NULL, ttl INTEGER, PRIMARY KEY (part, name)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS texts (
    part TEXT NOT NULL, name TEXT NOT NULL, text TEXT, PRIMARY KEY (part, name)
) WITHOUT ROWID;
CREATE TRIGGER IF NOT EXISTS items_deleted AFTER DELETE ON items BEGIN
    DELETE FROM texts WHERE part = old.part AND name = old.name;
END;
-- Format 1 stored no texts, and a NULL one matches every search.
INSERT OR IGNORE INTO texts SELECT part, name, NULL FROM items WHERE part GLOB 'l#*';
PRAGMA user_version = {FORMAT};
COMMIT;
"""
SELECT = "SELECT part, name, body, stamp, ttl, lane, due FROM items"
AT = "WHERE part = ? AND name = ?"
GET = f"{SELECT} {AT}"
LAST_CHARACTER = "\U0010ffff"


def _item(row: Any) -> Item:
    part, name, body, stamp, ttl, lane, due = row
    return Item(Address(part, name), body, stamp, ttl, Due(lane, due) if lane else None)


def _rows(connection: sqlite3.Connection, sql: str, arguments: Sequence[object]) -> list[Any]:
    try:
        return connection.execute(sql, arguments).fetchall()
    except sqlite3.OperationalError as error:
        raise StoreUnavailable(str(error)) from error


class SqliteStore:
    """One connection writes and another reads, so that neither a commit nor a long read holds up the other."""

    def __init__(self, path: Path, feed: Callable[[Item], None] = lambda _: None) -> None:
        """`feed` is told of each pending item once it is committed."""
        self._feed = feed
        self._write_lock = threading.Lock()
        self._read_lock = threading.Lock()
        self._synced: bool | None = None
        try:
            self._writer = self._connect(path)
            found = self._writer.execute("PRAGMA user_version").fetchone()[0]
            if found > FORMAT:
                self._writer.close()
                raise NewerFormat(found)
            self._writer.execute("PRAGMA journal_mode = WAL")
            if found < FORMAT:
                self._writer.executescript(SCHEMA)
            self._reader = self._connect(path)
        except sqlite3.DatabaseError as error:
            raise StoreUnavailable(f"{path}: {error}") from error

    @staticmethod
    def _connect(path: Path) -> sqlite3.Connection:
        return sqlite3.connect(path, timeout=10, isolation_level=None, check_same_thread=False)

    def close(self) -> None:
        with self._write_lock, self._read_lock:
            self._reader.close()
            self._writer.close()

    def get(self, address: Address) -> Item | None:
        # Each commit empties the reader's cache but not the writer's, so the writer is used when it is free.
        if self._write_lock.acquire(blocking=False):
            try:
                rows = _rows(self._writer, GET, address)
            finally:
                self._write_lock.release()
        else:
            rows = self._read(GET, address)
        return _item(rows[0]) if rows else None

    def get_many(self, addresses: Sequence[Address]) -> list[Item | None]:
        return [self.get(address) for address in addresses]

    def query(self, partition: str, prefix: str = "", after: str = "", limit: int | None = None) -> list[Item]:
        start = ">" if after >= prefix else ">="
        rows = self._read(
            f"{SELECT} WHERE part = ? AND name {start} ? AND name < ? ORDER BY name LIMIT ?",
            (partition, max(after, prefix), prefix + LAST_CHARACTER, limit or -1),
        )
        return [_item(row) for row in rows]

    def search(self, partition: str, words: Sequence[str], after: str, limit: int) -> list[Item]:
        has_words = " AND ".join(["instr(text, ?)"] * len(words))
        rows = self._read(
            "SELECT part, name, body, stamp, ttl, lane, due FROM texts CROSS JOIN items USING (part, name) "
            f"WHERE part = ? AND name > ? AND coalesce({has_words}, 1) ORDER BY name LIMIT ?",
            (partition, after, *words, limit),
        )
        return [_item(row) for row in rows]

    def due(self, lane: str, until: float, limit: int | None = None) -> list[Address]:
        rows = self._read(
            "SELECT part, name FROM items WHERE lane = ? AND due <= ? ORDER BY due LIMIT ?", (lane, until, limit or -1)
        )
        return [Address(*row) for row in rows]

    def count(self, address: Address) -> int:
        rows = self._read(f"SELECT value FROM counters {AT}", address)
        return rows[0][0] if rows else 0

    def write(self, *changes: Change, sync: bool = True) -> None:
        check_size(changes)
        if len(changes) > 1 or not self._rewrite(changes[0], sync):
            with self._transaction(sync):
                for change in changes:
                    if not self._apply(change):
                        raise Conflict(change)
        for change in changes:
            if isinstance(change, Put) and change.item.due and change.item.due.lane == PENDING:
                self._feed(change.item)

    def retire(self, partition: str, ttl: int) -> None:
        with self._transaction(sync=False):
            self._writer.execute(
                "UPDATE items SET ttl = ?1 WHERE part = ?2 AND (ttl IS NULL OR ttl > ?1)", (ttl, partition)
            )

    def purge(self, now: float) -> None:
        """Delete what is past its TTL, as DynamoDB does by itself."""
        with self._transaction(sync=False):
            self._writer.execute("DELETE FROM items WHERE ttl <= ?", (now,))
            self._writer.execute("DELETE FROM counters WHERE ttl <= ?", (now,))

    def _read(self, sql: str, arguments: Sequence[object]) -> list[Any]:
        with self._read_lock:
            return _rows(self._reader, sql, arguments)

    def _choose_sync(self, sync: bool) -> None:
        if sync != self._synced:
            self._writer.execute(f"PRAGMA synchronous = {'FULL' if sync else 'NORMAL'}")
            self._synced = sync

    @contextmanager
    def _transaction(self, sync: bool) -> Iterator[None]:
        try:
            with self._write_lock:
                self._choose_sync(sync)
                with self._writer:
                    self._writer.execute("BEGIN IMMEDIATE")
                    yield
        except sqlite3.OperationalError as error:
            raise StoreUnavailable(str(error)) from error

    def _rewrite(self, change: Change, sync: bool) -> bool:
        """A quiet check's write: one statement that touches no index. False if the change is any other."""
        if not isinstance(change, Put):
            return False
        item = change.item
        try:
            with self._write_lock:
                self._choose_sync(sync)
                cursor = self._writer.execute(
                    f"UPDATE items SET body = ?, stamp = ? {AT} AND stamp = ? AND ttl IS ? AND lane IS ? AND due IS ?",
                    (item.body, item.stamp, *item.address, change.expect, item.ttl, *(item.due or (None, None))),
                )
                return cursor.rowcount == 1
        except sqlite3.OperationalError as error:
            raise StoreUnavailable(str(error)) from error

    def _apply(self, change: Change) -> bool:
        if isinstance(change, Add):
            ((value,),) = self._writer.execute(
                "INSERT INTO counters VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE "
                "SET value = value + excluded.value, ttl = excluded.ttl RETURNING value",
                (*change.address, change.amount, change.ttl),
            ).fetchall()
            return change.limit is None or value <= change.limit
        address = change.item.address if isinstance(change, Put) else change.address
        row = self._writer.execute(f"SELECT stamp FROM items {AT}", address).fetchone()
        found = row[0] if row else ABSENT
        if isinstance(change, Put):
            item = change.item
            self._writer.execute(
                "INSERT OR REPLACE INTO items VALUES (?, ?, ?, ?, ?, ?, ?)",
                (*address, item.stamp, item.ttl, *(item.due or (None, None)), item.body),
            )
            if item.text is not None:
                self._writer.execute("INSERT OR REPLACE INTO texts VALUES (?, ?, ?)", (*address, item.text))
            return change.expect in (ANY, found) or found == item.stamp
        if isinstance(change, Delete):
            self._writer.execute(f"DELETE FROM items {AT}", address)
            return change.expect in (ANY, found)
        return row is not None
