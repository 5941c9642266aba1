"""Samples of tools' results, which show a script's author what a call really gives."""

from dataclasses import dataclass

import msgspec

from wakewhen.accounts.apps.sealed import app_partition
from wakewhen.accounts.records import Owner
from wakewhen.model.limits import DAY, JSON_DEPTH
from wakewhen.model.times import Clock
from wakewhen.model.values import Json
from wakewhen.storage import layout
from wakewhen.storage.items import Address, Put
from wakewhen.storage.store import Store

SAMPLE_BYTES = 600
SAMPLE_KEPT = 7 * DAY


def sample_of(result: bytes) -> Json:
    """The result if it is small, and otherwise the start of its JSON."""
    if len(result) <= SAMPLE_BYTES and result.count(b"[") + result.count(b"{") < JSON_DEPTH // 2:
        try:
            return msgspec.json.decode(result)
        except msgspec.DecodeError:
            pass  # It holds a number that only JavaScript can read.
    return {"truncated": True, "preview": result[:SAMPLE_BYTES].decode(errors="ignore")}


@dataclass(frozen=True)
class Samples:
    """Stores a sample for each person and tool, so that people see only the results of their own calls."""

    store: Store
    clock: Clock

    def keep(self, user: Owner, app: str, tool: str, sample: Json) -> None:
        address = Address(app_partition(user.org, app), f"sample#{user.user}#{tool}")
        self.store.write(Put(layout.pack(address, sample, self.clock() + SAMPLE_KEPT)), sync=False)

    def of(self, user: Owner, app: str) -> dict[str, Json]:
        """A user's samples from one app, by tool name."""
        prefix, now = f"sample#{user.user}#", self.clock()
        items = [item for item in self.store.query(app_partition(user.org, app), prefix) if layout.is_kept(item, now)]
        return {item.address.name.removeprefix(prefix): msgspec.json.decode(item.body) for item in items}
