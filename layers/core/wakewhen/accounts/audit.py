"""The audit log: who did what. It never holds a secret, or the arguments or result of a tool call."""

import itertools
import random
from collections.abc import Sequence
from typing import TYPE_CHECKING

import msgspec

from wakewhen.accounts.policy import matches, tool_denial
from wakewhen.accounts.records import Caller, Owner
from wakewhen.model.enums import Kind
from wakewhen.model.errors import Refusal
from wakewhen.model.limits import DAY
from wakewhen.model.replies import AuditPage, AuditRecord
from wakewhen.model.settings import Settings
from wakewhen.model.times import Clock, from_iso, iso
from wakewhen.model.values import shorten
from wakewhen.storage import layout
from wakewhen.storage.items import Put
from wakewhen.storage.store import Store

if TYPE_CHECKING:
    from wakewhen.accounts.requests import AuditRequest

FILTERED_READ = 2000
"""How many records one filtered request looks through."""
DETAIL_BYTES = 2000
_ABOVE_HEX = "g"
"""A record's name is hexadecimal, so a prefix followed by this sorts after every name with that prefix."""

_order = itertools.count()
"""Orders the records that are made at the same instant."""


class Audit:
    """Writes and reads the log. Requests are also refused here, so that every denial is recorded."""

    def __init__(self, store: Store, clock: Clock, settings: Settings) -> None:
        self._store = store
        self._clock = clock
        self._kept = settings.audit_retention_days * DAY

    def record(
        self,
        who: Owner,
        action: str,
        target: str | None = None,
        monitor: str | None = None,
        denial: str | None = None,
        detail: str | None = None,
    ) -> Put:
        """Return the write of a record, to be committed with the change. `detail` says what a setting became."""
        now = self._clock()
        record: AuditRecord = {
            "time": iso(now),
            "action": action,
            "user": who.user,
            "keyId": who.key_id,
            "app": who.app,
            "target": target,
            "monitor": monitor,
            "outcome": "denied" if denial else "allowed",
            "detail": denial or detail,
        }
        newest_first = f"{_sort_key(now)}{0xFFFF - next(_order) % 0x10000:04x}"
        address = layout.audit(who.org, f"{newest_first}{random.getrandbits(32):08x}")
        return Put(layout.pack(address, record, now + self._kept))

    def deny(self, who: Owner, action: str, denial: str, monitor: str | None = None) -> Refusal:
        """Log a denial, and return the refusal for the caller to raise."""
        self._store.write(self.record(who, action, None, monitor, denial), sync=False)
        return Refusal("ACTIVATION_DENIED", denial)

    def require_tool(self, caller: Caller, tool: str, kind: Kind | None = None) -> None:
        if denial := tool_denial(caller, tool, kind):
            raise self.deny(caller.owner, tool, denial)

    def require_admin(self, caller: Caller, action: str) -> None:
        if not caller.is_admin:
            raise self.deny(caller.owner, action, f"Only an admin may do this ({action}), and this key is a member's.")

    def require_person(self, caller: Caller, action: str) -> None:
        """Refuse a client app's key, which could otherwise escape its own policy by approving another client."""
        if app := caller.owner.app:
            denial = f"This key belongs to the client app {app}. Sign in with a key of your own to do this ({action})."
            raise self.deny(caller.owner, action, denial)

    def page(self, caller: Caller, request: "AuditRequest") -> AuditPage:
        """Return a page of the log, newest first. With filters, it can be short or empty and still have a cursor."""
        self.require_admin(caller, "audit.list")
        now, partition = self._clock(), layout.audit(caller.owner.org).partition
        # Times are shown in whole seconds, so `until` includes all of its second.
        after = max(request.cursor, _sort_key(from_iso(request.until) // 1 + 1) + _ABOVE_HEX if request.until else "")
        oldest = _sort_key(from_iso(request.since)) + _ABOVE_HEX if request.since else _ABOVE_HEX
        size = max(request.limit, FILTERED_READ if request.is_filtered else 0) + 1
        items = self._store.query(partition, after=after, limit=size)
        items = [item for item in items if layout.is_kept(item, now) and item.address.name < oldest]
        records: list[AuditRecord] = []
        for examined, item in enumerate(items, 1):
            record: AuditRecord = msgspec.json.decode(item.body)
            if _is_wanted(record, request):
                records.append(record)
            if examined < len(items) and (len(records) == request.limit or examined == size - 1):
                return {"records": records, "nextCursor": item.address.name}
        return {"records": records, "nextCursor": None}


def listed(names: Sequence[str] | None) -> str:
    """A list of names, as a record's `detail` shows it."""
    return "any" if names is None else shorten(", ".join(names), DETAIL_BYTES) or "none"


def _sort_key(moment: float) -> str:
    """The start of a record's name. It counts down, so that later times sort first."""
    return f"{min(max(10**16 - int(moment * 1e6), 0), 10**16 - 1):016d}"


def _is_wanted(record: AuditRecord, request: "AuditRequest") -> bool:
    return (
        request.user in (None, record["user"])
        and request.outcome in (None, record["outcome"])
        and (request.action is None or matches((request.action, f"{request.action}.*"), record["action"]))
        and (request.target is None or request.target in f"{record['target'] or ''} {record['monitor'] or ''}")
    )
