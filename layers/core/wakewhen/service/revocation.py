"""Cancelling the watches of a deleted key. The task is stored with the deletion, so a sweep can finish it."""

from time import monotonic

from wakewhen.model.errors import Failure
from wakewhen.model.items import Address, Delete, Due, Item
from wakewhen.model.steps import Step, Watch
from wakewhen.model.watch import Owner
from wakewhen.rules import lifecycle
from wakewhen.rules.policy import ACTION
from wakewhen.service import layout
from wakewhen.service.watches import Watches

REVOKING_SECONDS = 10


def revocation(owner: Owner, now: float) -> Item:
    return layout.pack(layout.of_org(owner.org, f"revoked#{owner.key_id}"), owner, due=Due(layout.REVOKED_LANE, now))


def revoke(watches: Watches, owner: Owner, deadline: float) -> bool:
    """False if it was not through by the deadline, which is monotonic time."""
    for kind in ACTION:
        for _, listing in watches.roster(owner.org, kind, live=True):
            if monotonic() > deadline:
                return False
            if listing.owner.key_id == owner.key_id:
                watches.change(listing.ref, _cancel)
    return True


def finish_revoking(watches: Watches, address: Address, deadline: float) -> None:
    """Only this later pass ends the task: the first can miss a watch whose start was not yet readable."""
    task = watches.store.get(address) if monotonic() < deadline else None
    if task and revoke(watches, layout.unpack(task, Owner), deadline):
        watches.store.write(Delete(address), sync=False)


def _cancel(watch: Watch, now: float) -> Step | None:
    why = Failure("access_revoked", "The key that started this watch has been deleted.")
    return None if watch.state.ended else lifecycle.cancel(watch.state, now, why)
