"""Cancels the watches whose owners have lost the key, the policy's permission or the app that they need."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, partial
from time import monotonic

from wakewhen.accounts.callers import NOTHING_PENDING, Pending, current_caller, read
from wakewhen.accounts.changes import RevocationTask
from wakewhen.accounts.policy import ACTION, lost_access
from wakewhen.model.errors import Failure
from wakewhen.model.replies import EndedWatch
from wakewhen.sources.spec import ToolSource
from wakewhen.storage import layout
from wakewhen.storage.items import Address, Delete
from wakewhen.storage.store import Store
from wakewhen.watches import transitions
from wakewhen.watches.commit import Listing
from wakewhen.watches.repository import Watches
from wakewhen.watches.update import Update, Watch

REVOKING_SECONDS = 10


@dataclass(frozen=True)
class Revoker:
    store: Store
    watches: Watches

    def begin(self, org: str) -> None:
        """Cancel as many watches as the admin's request has time for. The sweep calls `finish` for the rest."""
        self._revoke(org, monotonic() + REVOKING_SECONDS)

    def finish(self, address: Address, deadline: float) -> None:
        """Run a stored task and delete it. `begin` leaves it, since it can miss a watch that was just starting."""
        task = self.store.get(address) if monotonic() < deadline else None
        if task and self._revoke(layout.unpack(task, RevocationTask).org, deadline):
            self.store.write(Delete(address), sync=False)

    def would_end(self, org: str, pending: Pending) -> list[EndedWatch]:
        lost = [(listing, why) for listing, why in self._review(org, pending) if why]
        states = self.watches.states([listing.ref for listing, _ in lost])
        return [
            {"ref": each.ref, "kind": each.kind, "name": each.public_name, "user": each.owner.user, "why": why}
            for (each, why), state in zip(lost, states, strict=True)
            if state and not state.ended
        ]

    def _revoke(self, org: str, deadline: float) -> bool:
        """Cancel the watches that have lost access. Return whether that finished by the monotonic deadline."""
        for listing, why in self._review(org, NOTHING_PENDING):
            if monotonic() > deadline:
                return False
            if why:
                self.watches.change(listing.ref, partial(_cancel, Failure("access_revoked", why)))
        return True

    def _review(self, org: str, pending: Pending) -> Iterator[tuple[Listing, str | None]]:
        """Yield each live watch, with why it has lost its access, or None."""
        for kind in ACTION:
            # Rights are read after the index, so they are never older than a watch.
            caller_of = cache(lambda owner: current_caller(self.store, owner, pending))
            is_registered = cache(lambda app: read(self.store, [layout.app(org, app)], pending) != [None])
            for _, listing in self.watches.index(org, kind, live=True):
                yield listing, lost_access(caller_of(listing.owner), kind, self._tools_used(listing), is_registered)

    def _tools_used(self, listing: Listing) -> tuple[str, ...]:
        if listing.source == "tool":
            # Its record names the tool only once a call has succeeded.
            source = self.watches.latest_definition(listing.ref).source
            return (source.name,) if isinstance(source, ToolSource) else ()
        state = self.watches.states([listing.ref])[0] if listing.kind == "script" else None
        return self.watches.script_record(listing.ref, state).tools_used if state else ()


def _cancel(cause: Failure, watch: Watch, now: float) -> Update | None:
    return None if watch.state.ended else transitions.cancel(watch.state, now, cause)
