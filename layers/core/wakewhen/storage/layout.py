"""Where each record lives in the store. A partition's first letter is what AWS roles are scoped by."""

import random
from typing import TypeVar

import msgspec

from wakewhen.model.enums import Kind
from wakewhen.model.limits import HISTORY_ROWS
from wakewhen.model.values import encode
from wakewhen.storage.items import Address, Due, Item

Record = TypeVar("Record")

LIVE_LANES = [f"live#{shard:x}" for shard in range(16)]
"""Live watches by their time of expiry, in shards so that a sweep can go through one at a time."""
REVOKED_LANE = "revoked"

READINGS = "reading#"
EVENTS, KEYS, POLICIES, CREDENTIALS, APPS = "event#", "key#", "policy#", "credential#", "app#"


def pack(address: Address, record: object, ttl: float | None = None, due: Due | None = None) -> Item:
    body = record if isinstance(record, bytes) else encode(record)
    return Item(address, body, new_stamp(), None if ttl is None else int(ttl) + 1, due)


def new_stamp() -> str:
    return f"{random.getrandbits(64):016x}"


def unpack(item: Item, shape: type[Record]) -> Record:
    return msgspec.json.decode(item.body, type=shape)


def is_kept(item: Item, now: float) -> bool:
    """A store deletes late, so the TTL is also compared on reading."""
    return item.ttl is None or now < item.ttl


def of_watch(ref: str, name: str = "") -> Address:
    return Address(f"w#{ref}", name)


def ref_at(address: Address) -> str:
    return address.partition.removeprefix("w#")


def state(ref: str) -> Address:
    return of_watch(ref, "state")


def definition(ref: str) -> Address:
    return of_watch(ref, "definition")


def baseline(ref: str, condition_id: str) -> Address:
    return of_watch(ref, f"condition#{condition_id}")


def script_record(ref: str) -> Address:
    return of_watch(ref, "script")


def event(ref: str, seq: int) -> Address:
    return log_entry(of_watch(ref).partition, seq)


def log_entry(partition: str, seq: int) -> Address:
    """An entry of a watch's log or of an inbox."""
    return Address(partition, f"{EVENTS}{seq:010d}")


def seq_at(address: Address) -> int:
    return int(address.name.removeprefix(EVENTS))


def history_row(ref: str, number: int) -> Address:
    return of_watch(ref, f"{READINGS}{number % HISTORY_ROWS}")


def filed_count(ref: str) -> Address:
    """How many of a watch's events are in its owner's inbox."""
    return of_watch(ref, "filed")


def inbox_position(org: str, user: str) -> Address:
    return Address(f"n#{org}#{user}", "position")


def inbox_channel(org: str, user: str) -> str:
    """The name under which an inbox's waiters are notified."""
    return f"inbox#{org}#{user}"


def new_outbox_entry(ref: str) -> Address:
    return of_watch(ref, f"notice#{new_stamp()}")


def live_lane(ref: str) -> str:
    return LIVE_LANES[int(ref[-1], 16)]


def watch_index(org: str, kind: Kind, live: bool) -> str:
    return f"l#{org}#{kind}#{'live' if live else 'all'}"


def listing(index: str, created_at: float, ref: str) -> Address:
    """Sorts newest first."""
    return Address(index, f"{10**13 - 1 - round(created_at * 1000):013d}{ref}")


def counter(org: str, name: str) -> Address:
    return Address(f"q#{org}", name)


def live_counter(org: str, user: str, kind: Kind) -> Address:
    return counter(org, "pages" if kind == "page" else f"monitors#{user}")


def demand_counter(org: str, user: str) -> Address:
    return counter(org, f"demand#{user}")


def audit(org: str, name: str = "") -> Address:
    return Address(f"a#{org}", name)


def idempotent_reply(org: str, key_id: str, key_hash: str) -> Address:
    return Address(f"i#{org}#{key_id}", key_hash)


def key_owner(secret_hash: str) -> Address:
    return Address(f"k#{secret_hash}", "owner")


def of_org(org: str, name: str = "") -> Address:
    return Address(f"o#{org}", name)


def organisation(org: str) -> Address:
    return of_org(org, "organisation")


def key(org: str, key_id: str) -> Address:
    return of_org(org, KEYS + key_id)


def policy(org: str, layer: str, name: str | None) -> Address:
    return of_org(org, f"{POLICIES}{layer}#{name or ''}")


def credential(org: str, urn: str) -> Address:
    return of_org(org, CREDENTIALS + urn)


def app(org: str, name: str) -> Address:
    return of_org(org, APPS + name)


def app_credential(org: str, name: str, user: str) -> Address:
    return of_org(org, f"link#{name}#{user}")
