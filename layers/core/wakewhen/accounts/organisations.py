"""What an operator does to organisations, directly on the store. No route leads here."""

from collections.abc import Mapping

from msgspec.structs import replace

from wakewhen.accounts.audit import Audit
from wakewhen.accounts.keys import key_summary, key_writes, new_key_record
from wakewhen.accounts.records import Organisation, Owner
from wakewhen.accounts.requests import Named
from wakewhen.model.errors import Refusal
from wakewhen.model.replies import IssuedKey
from wakewhen.model.requests import parse
from wakewhen.model.secrets import new_key
from wakewhen.model.settings import Settings
from wakewhen.model.times import Clock
from wakewhen.storage import layout
from wakewhen.storage.items import ABSENT, Change, Conflict, Put
from wakewhen.storage.store import Store


class Organisations:
    def __init__(self, store: Store, clock: Clock, settings: Settings) -> None:
        self._store = store
        self._clock = clock
        self._audit = Audit(store, clock, settings)

    def exists(self, name: str) -> bool:
        return self._store.get(layout.organisation(name)) is not None

    def create(self, name: str, admin: str = "admin", secret: str | None = None) -> IssuedKey:
        """Create an organisation and its first admin key."""
        parse(Named, {"name": name})
        creation = Put(layout.pack(layout.organisation(name), Organisation(name)), ABSENT)
        try:
            return self._issue(name, admin, secret or new_key(), "org.create", creation)
        except Conflict as conflict:
            if conflict.change != creation:
                raise Refusal("conflict", "That key is already in use. Choose another.") from None
            message = f"The organisation {name} exists. `wakewhen org key {name}` issues a new admin key for it."
            raise Refusal("conflict", message) from None

    def issue_admin_key(self, name: str, admin: str = "admin") -> IssuedKey:
        """Issue another admin key, for when every admin key has been lost."""
        self._find(name)
        return self._issue(name, admin, new_key(), "key.create")

    def update(self, name: str, fields: Mapping[str, int | bool | None], by: Owner | None = None) -> Organisation:
        """Set fields of Organisation. A quota of None goes back to the service's default."""
        detail = "; ".join(
            f"{field}: {'default' if value is None else value}".lower() for field, value in fields.items()
        )
        while True:
            organisation, stamp = self._find(name)
            organisation = replace(organisation, **fields)
            record = self._audit.record(by or operator(name), "org.update", ", ".join(fields), detail=detail)
            try:
                self._store.write(Put(layout.pack(layout.organisation(name), organisation), stamp), record)
            except Conflict:
                continue
            return organisation

    def _find(self, name: str) -> tuple[Organisation, str]:
        item = self._store.get(layout.organisation(name))
        if item is None:
            raise no_such_organisation(name)
        return layout.unpack(item, Organisation), item.stamp

    def _issue(self, org: str, user: str, secret: str, action: str, *other_changes: Change) -> IssuedKey:
        key = new_key_record(org, parse(Named, {"name": user}).name, None, "admin", secret, self._clock())
        record = self._audit.record(operator(org), action, f"{key.owner.key_id} {user}", detail="role: admin")
        self._store.write(*other_changes, *key_writes(key), record)
        return {**key_summary(key), "key": secret}


def no_such_organisation(name: str) -> Refusal:
    return Refusal("not_found", f"There is no organisation {name}. `wakewhen org create` makes one.")


def operator(org: str) -> Owner:
    """The operator, as the audit log names them. No user's name can have brackets."""
    return Owner(org, "(operator)", "")
