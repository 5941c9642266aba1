"""Storing, listing, replacing and deleting credentials. Each can be named by its urn or its name."""

import secrets
from collections.abc import Callable
from urllib.parse import urlsplit

from wakewhen.accounts.audit import Audit
from wakewhen.accounts.keyring import URN_PREFIX, Keyring, ambiguous_name_message
from wakewhen.accounts.records import Caller, Credential
from wakewhen.accounts.requests import CredentialRequest, CredentialUpdate
from wakewhen.model.errors import Refusal, invalid
from wakewhen.model.replies import CredentialList, CredentialSummary, Deleted, UsableCredential
from wakewhen.model.times import Clock, iso
from wakewhen.rules.masking import origin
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
        urn = f"{URN_PREFIX}{secrets.token_hex(8)}"
        return self._save(caller, urn, request.name, request.url_prefix, request.shared, request, ABSENT)

    def replace(self, caller: Caller, reference: str, request: CredentialUpdate) -> CredentialSummary:
        old = self._find_to_change(caller, reference, by_admin=False)
        item = self._store.get(layout.credential(caller.owner.org, old.urn))
        if item is None or layout.unpack(item, Credential) != old:
            raise _changed_meanwhile()
        shared = old.shared if request.shared is None else request.shared
        name, prefix = request.name or old.name, request.url_prefix or old.url_prefix
        return self._save(caller, old.urn, name, prefix, shared, request, item.stamp)

    def delete(self, caller: Caller, reference: str) -> Deleted:
        credential = self._find_to_change(caller, reference, by_admin=caller.is_admin)
        record = self._audit.record(caller.owner, "credential.delete", credential.urn, detail=credential.name)
        self._store.write(Delete(layout.credential(caller.owner.org, credential.urn)), record)
        return {"deleted": credential.urn}

    def all(self, caller: Caller) -> CredentialList:
        found = self._keyring.all(caller.owner.org)
        return {"credentials": [_summary(each) for each in found if caller.is_admin or each.is_usable_by(caller.owner)]}

    def usable(self, caller: Caller) -> list[UsableCredential]:
        """The credentials that the caller's watches may use: their own, and the shared ones."""
        return [
            {"name": each.name, "urn": each.urn, "urlPrefix": each.url_prefix, "shared": each.shared}
            for each in self._keyring.all(caller.owner.org)
            if each.is_usable_by(caller.owner)
        ]

    def _find_to_change(self, caller: Caller, reference: str, by_admin: bool) -> Credential:
        named = self._keyring.named(caller.owner.org, reference)
        found = [each for each in named if by_admin or each.user == caller.owner.user]
        if not found:
            raise Refusal("not_found", "There is no such credential, or it is someone else's. List yours to find it.")
        if len(found) > 1:
            raise Refusal("conflict", ambiguous_name_message(found))
        return found[0]

    def _save(
        self, caller: Caller, urn: str, name: str, prefix: str, shared: bool, request: CredentialUpdate, expect: str
    ) -> CredentialSummary:
        parts = urlsplit(prefix)
        if parts.scheme != "https" and not self._is_allowed_host(parts.hostname or ""):
            raise invalid("urlPrefix", "a credential is sent only over https, or to a host in WAKEWHEN_ALLOW_HOSTS.")
        org = caller.owner.org
        sealed = self._keyring.seal(org, urn, request.secret(prefix))
        credential = Credential(urn, name, caller.owner.user, request.type, prefix, shared, sealed, self._clock())
        action = "credential.create" if expect == ABSENT else "credential.replace"
        detail = f"{name}: {request.type}, {'shared' if shared else 'private'}, for {origin(prefix)}"
        record = self._audit.record(caller.owner, action, urn, detail=detail)
        try:
            self._store.write(Put(layout.pack(layout.credential(org, urn), credential), expect), record)
        except Conflict:
            raise _changed_meanwhile() from None
        return _summary(credential)


def _changed_meanwhile() -> Refusal:
    return Refusal("conflict", "The credential was changed by another request. Try again.")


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
