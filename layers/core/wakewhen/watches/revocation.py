"""Cancels the watches of a deleted key. A task is stored with the deletion, so that a sweep can finish the job."""

from dataclasses import dataclass
from time import monotonic

from wakewhen.accounts.policy import ACTION
from wakewhen.accounts.records import Owner
from wakewhen.model.errors import Failure
from wakewhen.storage import layout
from wakewhen.storage.items import Address, Delete
from wakewhen.storage.store import Store
from wakewhen.watches import transitions
from wakewhen.watches.repository import Watches
from wakewhen.watches.update import Update, Watch

REVOKING_SECONDS = 10


@dataclass(frozen=True)
class Revoker:
    store: Store
    watches: Watches

    def begin(self, owner: Owner) -> None:
        """Cancel as many as a request has time for."""
        self._revoke(owner, monotonic() + REVOKING_SECONDS)

    def finish(self, address: Address, deadline: float) -> None:
        """Only this later pass deletes the task, because the first can miss a watch that was just being started."""
        task = self.store.get(address) if monotonic() < deadline else None
        if task and self._revoke(layout.unpack(task, Owner), deadline):
            self.store.write(Delete(address), sync=False)

    def _revoke(self, owner: Owner, deadline: float) -> bool:
        """Return whether it finished by the deadline, which is in monotonic time."""
        for kind in ACTION:
            for _, listing in self.watches.index(owner.org, kind, live=True):
                if monotonic() > deadline:
                    return False
                if listing.owner.key_id == owner.key_id:
                    self.watches.change(listing.ref, _cancel)
        return True


def _cancel(watch: Watch, now: float) -> Update | None:
    cause = Failure("access_revoked", "The key that started this watch has been deleted.")
    return None if watch.state.ended else transitions.cancel(watch.state, now, cause)
