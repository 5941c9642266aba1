"""Issuing, listing, rotating and deleting keys."""

import secrets
from collections.abc import Callable
from contextlib import suppress

from msgspec.structs import replace

from wakewhen.accounts.audit import Audit
from wakewhen.accounts.records import Caller, Key, Owner
from wakewhen.accounts.requests import KeyRequest
from wakewhen.model.enums import Role
from wakewhen.model.errors import Refusal
from wakewhen.model.replies import Deleted, IssuedKey, KeyList, KeySummary
from wakewhen.model.secrets import hash_secret, new_key
from wakewhen.model.times import Clock, iso
from wakewhen.storage import layout
from wakewhen.storage.items import ABSENT, Change, Conflict, Delete, Due, Put, Require, StoreUnavailable
from wakewhen.storage.store import Store


def key_summary(key: Key) -> KeySummary:
    return {
        "id": key.owner.key_id,
        "user": key.owner.user,
        "role": key.role,
        "app": key.owner.app,
        "allow": None if key.allow is None else list(key.allow),
        "tools": None if key.tools is None else list(key.tools),
        "createdAt": iso(key.created_at),
    }


def draft_key(org: str, user: str, app: str | None, role: Role, secret: str, now: float) -> Key:
    return Key(Owner(org, user, f"k-{secrets.token_hex(6)}", app), role, hash_secret(secret), now)


def storing(key: Key, expect: str = ABSENT) -> list[Change]:
    return [
        Put(layout.pack(layout.key(key.owner.org, key.owner.key_id), key), expect),
        Put(layout.pack(layout.key_owner(key.secret_hash), key.owner), ABSENT),
    ]


class Keys:
    def __init__(self, store: Store, clock: Clock, audit: Audit, cancel_watches: Callable[[Owner], None]) -> None:
        self._store = store
        self._clock = clock
        self._cancel_watches = cancel_watches
        self._audit = audit

    def create(self, caller: Caller, request: KeyRequest) -> IssuedKey:
        self._audit.require_admin(caller, "key.create")
        secret = new_key()
        key = replace(
            draft_key(caller.owner.org, request.user, request.app, request.role, secret, self._clock()),
            allow=None if request.allow is None else tuple(request.allow),
            tools=None if request.tools is None else tuple(request.tools),
        )
        self._write(caller, "key.create", key, *storing(key))
        return {**key_summary(key), "key": secret}

    def all(self, caller: Caller) -> KeyList:
        self._audit.require_admin(caller, "key.list")
        return {"keys": [key_summary(key) for key in sorted(self._keys(caller), key=lambda key: key.created_at)]}

    def rotate(self, caller: Caller, key_id: str) -> IssuedKey:
        self._audit.require_admin(caller, "key.rotate")
        old, stamp = self._find(caller, key_id)
        secret = new_key()
        key = replace(old, secret_hash=hash_secret(secret))
        self._write(caller, "key.rotate", key, *storing(key, stamp), Delete(layout.key_owner(old.secret_hash)))
        return {**key_summary(key), "key": secret}

    def delete(self, caller: Caller, key_id: str) -> Deleted:
        self._audit.require_admin(caller, "key.delete")
        key, stamp = self._find(caller, key_id)
        org = caller.owner.org
        task = layout.pack(
            layout.of_org(org, f"revoked#{key_id}"), key.owner, due=Due(layout.REVOKED_LANE, self._clock())
        )
        changes: list[Change] = [Delete(layout.key(org, key_id), stamp), Delete(layout.key_owner(key.secret_hash))]
        if key.role == "admin":
            others = [k.owner.key_id for k in self._keys(caller) if k.role == "admin" and k.owner != key.owner]
            if not others:
                raise Refusal("conflict", "This is the last admin key. Create another first, or rotate this one.")
            # Two admins who delete each other at once must not both succeed.
            changes.append(Require(layout.key(org, others[0])))
        self._write(caller, "key.delete", key, *changes, Put(task))
        # The key is gone whatever happens now, and the sweep finishes what this leaves.
        with suppress(StoreUnavailable, Refusal):
            self._cancel_watches(key.owner)
        return {"deleted": key_id}

    def _keys(self, caller: Caller) -> list[Key]:
        return [layout.unpack(item, Key) for item in self._store.query(*layout.of_org(caller.owner.org, layout.KEYS))]

    def _find(self, caller: Caller, key_id: str) -> tuple[Key, str]:
        item = self._store.get(layout.key(caller.owner.org, key_id))
        if item is None:
            raise Refusal("not_found", "There is no key with this id. List the keys to find it.")
        return layout.unpack(item, Key), item.stamp

    def _write(self, caller: Caller, action: str, key: Key, *changes: Change) -> None:
        try:
            self._store.write(
                *changes, self._audit.record(caller.owner, action, f"{key.owner.key_id} {key.owner.user}")
            )
        except Conflict:
            raise Refusal("conflict", "The keys were changed by another request. Look again, and retry.") from None
