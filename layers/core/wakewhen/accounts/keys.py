"""Issuing, listing, rotating and deleting keys."""

import secrets
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from msgspec.structs import replace

from wakewhen.accounts.audit import Audit, listed
from wakewhen.accounts.changes import AccessChanges
from wakewhen.accounts.records import Caller, Key, Owner
from wakewhen.accounts.requests import KeyRequest
from wakewhen.model.enums import Role
from wakewhen.model.errors import Refusal, invalid
from wakewhen.model.replies import Deleted, Impact, IssuedKey, KeyList, KeySummary
from wakewhen.model.secrets import hash_secret, new_key
from wakewhen.model.times import Clock, iso
from wakewhen.storage import layout
from wakewhen.storage.items import ABSENT, Change, Conflict, Delete, Put, Require
from wakewhen.storage.store import Store


def key_summary(key: Key) -> KeySummary:
    summary: KeySummary = {
        "id": key.owner.key_id,
        "user": key.owner.user,
        "role": key.role,
        "app": key.owner.app,
        "allow": None if key.allow is None else list(key.allow),
        "tools": None if key.tools is None else list(key.tools),
        "createdAt": iso(key.created_at),
    }
    if key.grant:
        summary["client"] = key.grant.client.summary()
    return summary


def live_keys(store: Store, org: str, now: float) -> list[Key]:
    """An organisation's keys and grants, oldest first, without grants that have ended with their approving key."""
    items = store.query(*layout.of_org(org, layout.KEYS))
    keys = {key.owner.key_id: key for key in (layout.unpack(item, Key) for item in items if layout.is_kept(item, now))}
    live = [key for key in keys.values() if key.grant is None or key.grant.approved_by in keys]
    return sorted(live, key=lambda key: key.created_at)


def new_key_record(org: str, user: str, app: str | None, role: Role, secret: str, now: float) -> Key:
    return Key(Owner(org, user, f"k-{secrets.token_hex(6)}", app), role, hash_secret(secret), now)


def key_writes(key: Key, expect: str = ABSENT) -> list[Change]:
    """The writes that store a key, and the entry that finds it by its secret's hash."""
    return [
        Put(layout.pack(layout.key(key.owner.org, key.owner.key_id), key), expect),
        Put(layout.pack(layout.key_owner(key.secret_hash), key.owner), ABSENT),
    ]


@dataclass(frozen=True)
class Keys:
    store: Store
    clock: Clock
    changes: AccessChanges
    audit: Audit

    def create(self, caller: Caller, request: KeyRequest) -> IssuedKey:
        self.audit.require_admin(caller, "key.create")
        secret = new_key()
        key = replace(
            new_key_record(caller.owner.org, request.user, request.app, request.role, secret, self.clock()),
            allow=None if request.allow is None else tuple(request.allow),
            tools=None if request.tools is None else tuple(request.tools),
        )
        self._refuse_wrong_case(key.owner, "user", request.user)
        self._refuse_wrong_case(key.owner, "app", request.app)
        detail = (
            f"role: {key.role}; app: {request.app or 'none'}; allow: {listed(key.allow)}; tools: {listed(key.tools)}"
        )
        with _refusing_conflict():
            self.store.write(*key_writes(key), self._record(caller, "key.create", key, detail))
        return {**key_summary(key), "key": secret}

    def all(self, caller: Caller) -> KeyList:
        self.audit.require_admin(caller, "key.list")
        return {"keys": [key_summary(key) for key in live_keys(self.store, caller.owner.org, self.clock())]}

    def rotate(self, caller: Caller, key_id: str) -> IssuedKey:
        self.audit.require_admin(caller, "key.rotate")
        old, stamp = self._find(caller, key_id)
        if old.grant:
            raise Refusal("conflict", "An OAuth grant cannot be rotated. Delete it, and sign its client in again.")
        secret = new_key()
        key = replace(old, secret_hash=hash_secret(secret))
        record = self._record(caller, "key.rotate", key)
        with _refusing_conflict():
            self.store.write(*key_writes(key, stamp), Delete(layout.key_owner(old.secret_hash)), record)
        return {**key_summary(key), "key": secret}

    def delete(self, caller: Caller, key_id: str, dry_run: bool = False) -> Deleted | Impact:
        self.audit.require_admin(caller, "key.delete")
        key, stamp = self._find(caller, key_id)
        org = caller.owner.org
        keys = live_keys(self.store, org, self.clock())
        deletion = Delete(layout.key(org, key_id), stamp)
        other_changes: list[Change] = [
            Delete(layout.key_owner(key.secret_hash)),
            self._record(caller, "key.delete", key),
        ]
        if key.role == "admin":
            others = [each.owner.key_id for each in keys if each.role == "admin" and each.owner != key.owner]
            if not others:
                raise Refusal("conflict", "This is the last admin key. Create another first, or rotate this one.")
            # Two admins who delete each other at once must not both succeed.
            other_changes.append(Require(layout.key(org, others[0])))
        if dry_run:
            approved = [each.owner for each in keys if each.grant and each.grant.approved_by == key_id]
            losses = [f"The grant {each.key_id} for {each.app}, which it approved, ends too." for each in approved]
            return self.changes.dry_run(org, deletion, losses)
        with _refusing_conflict():
            self.changes.apply(org, deletion, *other_changes)
        return {"deleted": key_id}

    def _refuse_wrong_case(self, owner: Owner, layer: str, name: str | None) -> None:
        """Refuse a key for `Bob` if only `bob` has a policy, which would not limit it."""
        prefix = layout.policy(owner.org, layer, None)
        with_policy = [item.address.name.removeprefix(prefix.name) for item in self.store.query(*prefix)]
        if name and (meant := known_in_other_case(name, with_policy)):
            raise invalid(layer, f"names are case-sensitive, so the policy of {meant} would not apply. Use {meant}.")

    def _find(self, caller: Caller, key_id: str) -> tuple[Key, str]:
        item = self.store.get(layout.key(caller.owner.org, key_id))
        if item is None:
            raise Refusal("not_found", "There is no key with this id. List the keys to find it.")
        return layout.unpack(item, Key), item.stamp

    def _record(self, caller: Caller, action: str, key: Key, detail: str | None = None) -> Put:
        return self.audit.record(caller.owner, action, f"{key.owner.key_id} {key.owner.user}", detail=detail)


def known_in_other_case(name: str, known: Collection[str]) -> str | None:
    """If `name` is not known, return a known name that differs from it only in case. Otherwise return None."""
    return None if name in known else next((each for each in known if each.lower() == name.lower()), None)


@contextmanager
def _refusing_conflict() -> Iterator[None]:
    try:
        yield
    except Conflict:
        raise Refusal("conflict", "The keys were changed by another request. List them, and try again.") from None
