"""Storing, listing, replacing and deleting credentials."""

import secrets
from collections.abc import Callable
from urllib.parse import urlsplit

from wakewhen.accounts.audit import Audit
from wakewhen.accounts.keyring import Keyring
from wakewhen.accounts.records import Caller, Credential
from wakewhen.accounts.requests import CredentialRequest, CredentialUpdate
from wakewhen.model.errors import Refusal, invalid
from wakewhen.model.replies import CredentialList, CredentialSummary, Deleted
from wakewhen.model.times import Clock, iso
from wakewhen.storage import layout
from wakewhen.storage.items import ABSENT, Conflict, Delete, Put
from wakewhen.storage.store import Store


class Credentials:
    def __init__(
        self, store: Store, clock: Clock, keyring: Keyring, audit: Audit, is_allowed_host: Callable[[str], bool]
    ) -> None:
        self._store = store
        self._clock = clock
        self._keyring = keyring
        self._audit = audit
        self._is_allowed_host = is_allowed_host

    def create(self, caller: Caller, request: CredentialRequest) -> CredentialSummary:
        urn = f"urn:wakewhen:credential:{secrets.token_hex(8)}"
        return self._save(caller, urn, request.name, request.url_prefix, request.shared, request, ABSENT)

    def replace(self, caller: Caller, urn: str, request: CredentialUpdate) -> CredentialSummary:
        old, stamp = self._managed(caller, urn, by_admin=False)
        shared = old.shared if request.shared is None else request.shared
        return self._save(
            caller, urn, request.name or old.name, request.url_prefix or old.url_prefix, shared, request, stamp
        )

    def delete(self, caller: Caller, urn: str) -> Deleted:
        self._managed(caller, urn, by_admin=caller.is_admin)
        address = layout.credential(caller.owner.org, urn)
        self._store.write(Delete(address), self._audit.record(caller.owner, "credential.delete", urn))
        return {"deleted": urn}

    def all(self, caller: Caller) -> CredentialList:
        items = self._store.query(*layout.of_org(caller.owner.org, layout.CREDENTIALS))
        found = [layout.unpack(item, Credential) for item in items]
        visible = [each for each in found if caller.is_admin or each.shared or each.user == caller.owner.user]
        return {"credentials": [_summary(each) for each in sorted(visible, key=lambda each: each.name)]}

    def _managed(self, caller: Caller, urn: str, by_admin: bool) -> tuple[Credential, str]:
        item = self._store.get(layout.credential(caller.owner.org, urn))
        credential = layout.unpack(item, Credential) if item else None
        if item is None or credential is None or not (by_admin or credential.user == caller.owner.user):
            raise Refusal("not_found", "There is no such credential, or it is someone else's. List yours for its urn.")
        return credential, item.stamp

    def _save(
        self, caller: Caller, urn: str, name: str, prefix: str, shared: bool, request: CredentialUpdate, expect: str
    ) -> CredentialSummary:
        parts = urlsplit(prefix)
        if parts.scheme != "https" and not self._is_allowed_host(parts.hostname or ""):
            raise invalid("urlPrefix", "a credential is sent only over https, or to a host in WAKEWHEN_ALLOW_HOSTS.")
        org = caller.owner.org
        sealed = self._keyring.seal(org, urn, request.secret(prefix))
        credential = Credential(urn, name, caller.owner.user, request.type, prefix, shared, sealed, self._clock())
        record = self._audit.record(
            caller.owner, "credential.create" if expect == ABSENT else "credential.replace", urn
        )
        try:
            self._store.write(Put(layout.pack(layout.credential(org, urn), credential), expect), record)
        except Conflict:
            raise Refusal("conflict", "The credential was changed by another request. Try again.") from None
        return _summary(credential)


def _summary(credential: Credential) -> CredentialSummary:
    return {
        "urn": credential.urn,
        "name": credential.name,
        "user": credential.user,
        "type": credential.type,
        "urlPrefix": credential.url_prefix,
        "shared": credential.shared,
        "updatedAt": iso(credential.updated_at),
    }
