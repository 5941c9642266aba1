"""Finds a watch for a caller, and says who may see what of it."""

import hmac
from dataclasses import dataclass

from wakewhen.accounts.audit import Audit
from wakewhen.accounts.policy import ACTION, OWNER_TOOL
from wakewhen.accounts.records import Caller, Owner
from wakewhen.model.enums import Kind
from wakewhen.model.errors import Refusal
from wakewhen.model.secrets import REF, hash_secret, ref_in
from wakewhen.watches.repository import Watches, WatchNotFound
from wakewhen.watches.update import Watch


def owns(caller: Caller, owner: Owner) -> bool:
    return (caller.owner.org, caller.owner.user) == (owner.org, owner.user)


def may_see(caller: Caller, owner: Owner, kind: Kind) -> bool:
    return owner.org == caller.owner.org and (kind == "page" or caller.is_admin or owns(caller, owner))


@dataclass(frozen=True)
class WatchFinder:
    """A watch is named by its ref, by its secret or, for its owner, by its name."""

    watches: Watches
    audit: Audit

    def visible(self, caller: Caller, name: str) -> Watch:
        secret_ref = ref_in(name)
        watch = self.watches.load(name if REF.fullmatch(name) else secret_ref or self._ref_named(caller, name))
        if secret_ref and not hmac.compare_digest(watch.state.secret_hash, hash_secret(name)):
            raise WatchNotFound
        if not may_see(caller, watch.definition.owner, watch.definition.kind):
            raise WatchNotFound
        return watch

    def owned(self, caller: Caller, name: str) -> Watch:
        watch = self.visible(caller, name)
        if not owns(caller, watch.definition.owner):
            message = f"This watch is {watch.definition.owner.user}'s, and only its owner can do that."
            raise Refusal("not_found", message)
        self.audit.require_tool(caller, OWNER_TOOL, watch.definition.kind)
        return watch

    def _ref_named(self, caller: Caller, name: str) -> str:
        """Find the caller's one live watch of this name, or else the latest that has ended."""
        for live in (True, False):
            found = [
                listing
                for kind in ACTION
                for _, listing in self.watches.index(caller.owner.org, kind, live, words=[name])
                if listing.name == name and owns(caller, listing.owner)
            ]
            if live and len(found) > 1:
                refs = ", ".join(listing.ref for listing in found[:10])
                raise Refusal("conflict", f"{len(found)} of your live watches have this name. Use a ref: {refs}.")
            if found:
                return max(found, key=lambda listing: listing.created_at).ref
        raise WatchNotFound
