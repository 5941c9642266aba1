"""Writing a change that may take access away, or saying beforehand which watches it would end."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Protocol

from msgspec import Struct

from wakewhen.accounts.callers import Pending
from wakewhen.model.errors import Refusal
from wakewhen.model.replies import EndedWatch, Impact
from wakewhen.model.times import Clock
from wakewhen.storage import layout
from wakewhen.storage.items import Change, Delete, Due, Put, StoreUnavailable
from wakewhen.storage.store import Store


class RevocationTask(Struct, frozen=True):
    """A task to check an organisation's watches for lost access. Tasks stored in format 1 also decode as this."""

    org: str


class Revocations(Protocol):
    def begin(self, org: str) -> None:
        """Cancel watches that have lost their access, as many as a request has time for."""

    def would_end(self, org: str, pending: Pending) -> list[EndedWatch]: ...


@dataclass(frozen=True)
class AccessChanges:
    store: Store
    clock: Clock
    revocations: Revocations

    def apply(self, org: str, *changes: Change) -> None:
        """Write the changes and start cancelling the watches that lose access. A stored task lets the sweep finish."""
        address, due = layout.of_org(org, f"revoked#{layout.new_stamp()}"), Due(layout.REVOKED_LANE, self.clock())
        self.store.write(*changes, Put(layout.pack(address, RevocationTask(org), due=due)))
        with suppress(StoreUnavailable, Refusal):
            self.revocations.begin(org)

    def dry_run(self, org: str, change: Put | Delete, losses: Sequence[str] = ()) -> Impact:
        pending: Pending = {change.item.address: change.item} if isinstance(change, Put) else {change.address: None}
        return {
            "dryRun": True,
            "ends": self.revocations.would_end(org, pending),
            "losses": list(losses),
            "warnings": [],
        }
