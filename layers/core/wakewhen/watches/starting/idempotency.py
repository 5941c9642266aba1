"""Makes starts idempotent: the first reply is stored, encrypted, and returned to each repeat."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress

import msgspec
from msgspec import Struct

from wakewhen.accounts.records import Owner
from wakewhen.accounts.vault import Vault
from wakewhen.model.errors import Refusal
from wakewhen.model.limits import CHECK_SECONDS, IDEMPOTENCY_KEPT
from wakewhen.model.replies import Started
from wakewhen.model.secrets import hash_secret
from wakewhen.model.times import Clock
from wakewhen.model.values import Json, encode
from wakewhen.storage import layout
from wakewhen.storage.items import ABSENT, Conflict, Delete, Put, StoreUnavailable
from wakewhen.storage.store import Store

CLAIM_SECONDS = CHECK_SECONDS + 15
POLL_SECONDS = 0.1

Keep = Callable[[Started], Put]
"""Builds the write that stores a reply, to be committed with the watch."""


class SavedReply(Struct, frozen=True):
    body_hash: str
    sealed_reply: bytes | None = None
    """None while the first request is still being served."""
    claimed_at: float = 0


class Idempotency:
    def __init__(self, store: Store, clock: Clock, vault: Vault, sole_server_since: float) -> None:
        """A claim made before `sole_server_since` is ignored, since the process that made it has gone."""
        self._sole_server_since = sole_server_since
        self._store = store
        self._clock = clock
        self._vault = vault

    def once(self, owner: Owner, key: str, bodies: Sequence[Json], start: Callable[[Keep], Started]) -> Started:
        """Run `start`, or return its stored reply. `bodies` is the request in today's format, then in older ones."""
        address = layout.idempotent_reply(owner.org, owner.key_id, hash_secret(key))
        body_hash, *older_hashes = [hash_secret(msgspec.json.encode(body, order="sorted").decode()) for body in bodies]
        context = {"org": owner.org, "reply": f"{owner.key_id}/{address.name}"}

        # The key is claimed before the first check, so that an early repeat does not run a script a second time.
        for _ in range(int(CHECK_SECONDS / POLL_SECONDS)):
            now = self._clock()
            item = self._store.get(address)
            kept = layout.unpack(item, SavedReply) if item and layout.is_kept(item, now) else None
            if kept is None or (not kept.sealed_reply and kept.claimed_at < self._sole_server_since):
                claim = layout.pack(address, SavedReply(body_hash, claimed_at=now), now + CLAIM_SECONDS)
                with suppress(Conflict):
                    return self._first(Put(claim, item.stamp if item else ABSENT), body_hash, context, start)
                continue
            if kept.body_hash not in (body_hash, *older_hashes):
                message = "This idempotency key was used for another request within the last day. Use a new key."
                raise Refusal("conflict", message, "idempotencyKey")
            if kept.sealed_reply:
                reply: Started = msgspec.json.decode(self._vault.open(kept.sealed_reply, context))
                return reply
            time.sleep(POLL_SECONDS)
        raise Refusal("unavailable", "The first request with this idempotency key is still running. Send it again.")

    def _first(self, put: Put, body_hash: str, context: dict[str, str], start: Callable[[Keep], Started]) -> Started:
        """Claim the key and start the watch. Raises Conflict if another request claimed it first."""
        claim = put.item

        def keep(reply: Started) -> Put:
            kept = SavedReply(body_hash, self._vault.seal(encode(reply), context))
            return Put(layout.pack(claim.address, kept, self._clock() + IDEMPOTENCY_KEPT), claim.stamp)

        try:
            self._store.write(put, sync=False)
            return start(keep)
        except BaseException:
            # If the start did commit, the claim has been replaced, and this deletes nothing.
            with suppress(Conflict, StoreUnavailable):
                self._store.write(Delete(claim.address, claim.stamp), sync=False)
            raise
