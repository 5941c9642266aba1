"""Who is calling: the one place where a key is authenticated and its policy chain is read."""

from wakewhen.accounts.records import Caller, Key, Layer, Organisation, Owner
from wakewhen.model.errors import Refusal
from wakewhen.model.secrets import hash_secret
from wakewhen.storage import layout
from wakewhen.storage.store import Store


class Callers:
    def __init__(self, store: Store) -> None:
        self._store = store

    def authenticate(self, authorization: str | None) -> Caller:
        scheme, _, secret = (authorization or "").strip().partition(" ")
        if scheme.lower() != "bearer" or not secret.strip():
            raise Refusal("unauthenticated", "Send your key in the header Authorization: Bearer <key>.")
        item = self._store.get(layout.key_owner(hash_secret(secret.strip())))
        caller = self.current(layout.unpack(item, Owner)) if item else None
        if caller is None:
            raise Refusal("unauthenticated", "This key is unknown, rotated or deleted. Ask an admin for a new one.")
        return caller

    def current(self, owner: Owner) -> Caller | None:
        """A key's rights as they are now; None if it has been deleted."""
        layers: dict[Layer, tuple[str, str | None]] = {"organisation": ("org", None), "user": ("user", owner.user)}
        if owner.app:
            layers["client app"] = ("app", owner.app)
        key_item, org_item, *policies = self._store.get_many(
            [
                layout.key(owner.org, owner.key_id),
                layout.organisation(owner.org),
                *(layout.policy(owner.org, *place) for place in layers.values()),
            ]
        )
        if key_item is None or org_item is None:
            return None
        key = layout.unpack(key_item, Key)
        chain = {
            layer: layout.unpack(item, tuple[str, ...]) for layer, item in zip(layers, policies, strict=True) if item
        }
        if key.allow is not None:
            chain["key"] = key.allow
        return Caller(key, layout.unpack(org_item, Organisation), chain)
