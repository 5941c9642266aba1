"""The audit log: who did what, never with what arguments or result."""

import itertools
import random

import msgspec

from wakewhen.accounts.policy import tool_denial
from wakewhen.accounts.records import Caller, Owner
from wakewhen.model.enums import Kind
from wakewhen.model.errors import Refusal
from wakewhen.model.limits import DAY
from wakewhen.model.replies import AuditPage, AuditRecord
from wakewhen.model.settings import Settings
from wakewhen.model.times import Clock, iso
from wakewhen.storage import layout
from wakewhen.storage.items import Put
from wakewhen.storage.store import Store

_order = itertools.count()
"""Keeps records of the same instant in order."""


class Audit:
    """Also the gate through which a request is refused by policy, so that no denial goes unrecorded."""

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
        """Return a record, to be written together with the change. `detail` says what a setting was changed to."""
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
        newest_first = f"{10**16 - int(now * 1e6):016d}{0xFFFF - next(_order) % 0x10000:04x}"
        address = layout.audit(who.org, f"{newest_first}{random.getrandbits(32):08x}")
        return Put(layout.pack(address, record, now + self._kept))

    def deny(self, who: Owner, action: str, denial: str, monitor: str | None = None) -> Refusal:
        self._store.write(self.record(who, action, None, monitor, denial), sync=False)
        return Refusal("ACTIVATION_DENIED", denial)

    def require_tool(self, caller: Caller, tool: str, kind: Kind | None = None) -> None:
        if denial := tool_denial(caller, tool, kind):
            raise self.deny(caller.owner, tool, denial)

    def require_admin(self, caller: Caller, action: str) -> None:
        if not caller.is_admin:
            raise self.deny(caller.owner, action, f"Only an admin may do this ({action}), and this key is a member's.")

    def page(self, caller: Caller, cursor: str, limit: int) -> AuditPage:
        self.require_admin(caller, "audit.list")
        now = self._clock()
        items = self._store.query(layout.audit(caller.owner.org).partition, after=cursor, limit=limit + 1)
        items = [item for item in items if layout.is_kept(item, now)]
        return {
            "records": [msgspec.json.decode(item.body) for item in items[:limit]],
            "nextCursor": items[limit - 1].address.name if len(items) > limit else None,
        }
