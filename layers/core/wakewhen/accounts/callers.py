"""Who is calling: the one place where a key or a token is authenticated and its policy chain is read."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import TypeAlias

from wakewhen.accounts.records import Bearer, Caller, Key, Layer, Organisation, Owner
from wakewhen.model.errors import Refusal
from wakewhen.model.secrets import hash_secret
from wakewhen.model.times import Clock
from wakewhen.storage import layout
from wakewhen.storage.items import Address, Item
from wakewhen.storage.store import Store

Pending: TypeAlias = Mapping[Address, Item | None]
"""Changes that a dry run treats as written. None is a deletion."""

NOTHING_PENDING: Pending = MappingProxyType({})


class Callers:
    def __init__(self, store: Store, clock: Clock) -> None:
        self._store = store
        self._clock = clock

    def authenticate(self, authorization: str | None) -> Caller:
        scheme, _, secret = (authorization or "").strip().partition(" ")
        if scheme.lower() != "bearer" or not secret.strip():
            raise Refusal("unauthenticated", "Send your key in the header Authorization: Bearer <key>.")
        item = self._store.get(layout.key_owner(hash_secret(secret.strip())))
        caller = self.for_bearer(layout.unpack(item, Bearer)) if item and layout.is_kept(item, self._clock()) else None
        if caller is None:
            message = "This key is unknown, expired, rotated or deleted. Sign in again, or ask an admin for a new one."
            raise Refusal("unauthenticated", message)
        return caller

    def for_bearer(self, bearer: Bearer) -> Caller | None:
        """The caller to whom a secret or token was issued, or None if their key has since been rotated or deleted."""
        caller = self.current(Owner(bearer.org, bearer.user, bearer.key_id, bearer.app))
        return caller if caller and bearer.key_hash in (None, caller.key.secret_hash) else None

    def current(self, owner: Owner) -> Caller | None:
        return current_caller(self._store, owner)


def current_caller(store: Store, owner: Owner, pending: Pending = NOTHING_PENDING) -> Caller | None:
    """Read a key's current rights. Return None if the key is deleted or, for a grant, if its approving key is."""
    layers: dict[Layer, tuple[str, str | None]] = {"organisation": ("org", None), "user": ("user", owner.user)}
    if owner.app:
        layers["client app"] = ("app", owner.app)
    addresses = [
        layout.key(owner.org, owner.key_id),
        layout.organisation(owner.org),
        *(layout.policy(owner.org, *place) for place in layers.values()),
    ]
    key_item, org_item, *policies = read(store, addresses, pending)
    if key_item is None or org_item is None:
        return None
    key = layout.unpack(key_item, Key)
    if key.grant and read(store, [layout.key(owner.org, key.grant.approved_by)], pending) == [None]:
        return None
    chain = {layer: layout.unpack(item, tuple[str, ...]) for layer, item in zip(layers, policies, strict=True) if item}
    if key.allow is not None:
        chain["key"] = key.allow
    return Caller(key, layout.unpack(org_item, Organisation), chain)


def read(store: Store, addresses: Sequence[Address], pending: Pending) -> list[Item | None]:
    """Read these items as they would be after the pending changes."""
    return [pending.get(address, item) for address, item in zip(addresses, store.get_many(addresses), strict=True)]
