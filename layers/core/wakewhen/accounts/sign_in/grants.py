"""Grants: the keys of clients that signed in by OAuth. A grant and its watches outlast its tokens."""

from dataclasses import dataclass
from typing import NamedTuple

from msgspec.structs import replace

from wakewhen.accounts.audit import Audit
from wakewhen.accounts.callers import Callers
from wakewhen.accounts.changes import AccessChanges
from wakewhen.accounts.keys import key_summary, live_keys, new_key_record
from wakewhen.accounts.records import Bearer, Caller, Grant, Key, Owner
from wakewhen.accounts.sign_in.approvals import Approval
from wakewhen.accounts.sign_in.tickets import Tickets, new_secret
from wakewhen.model.errors import Refusal
from wakewhen.model.limits import DAY, HOUR, MINUTE
from wakewhen.model.replies import Deleted, GrantList, Impact
from wakewhen.model.secrets import hash_secret
from wakewhen.model.times import Clock
from wakewhen.storage import layout
from wakewhen.storage.items import ABSENT, Change, Conflict, Delete, Item, Put
from wakewhen.storage.store import Store

ACCESS_SECONDS = HOUR
UNUSED_SECONDS = 90 * DAY
"""A grant that is not refreshed for this long is forgotten. No watch lives as long."""
REUSE_SECONDS = MINUTE
"""A used refresh token works this much longer, for a client that lost the reply or refreshed twice at once."""
USED_TOKEN_KEPT = 30 * DAY
"""A used refresh token is remembered this long, so that a replay of it is noticed."""


class _RefreshToken(Bearer, frozen=True):
    used_at: float | None = None


class TokenPair(NamedTuple):
    access: str
    refresh: str


@dataclass(frozen=True)
class Grants:
    store: Store
    clock: Clock
    tickets: Tickets
    callers: Callers
    changes: AccessChanges
    audit: Audit

    def approval(self, code: str) -> Approval | None:
        ticket = self.tickets.find("code", code, Approval)
        return ticket.record if ticket else None

    def create(self, code: str) -> TokenPair | None:
        """Trade an authorization code for a grant's first tokens. None if it is used up, or its approver is gone."""
        ticket = self.tickets.find("code", code, Approval)
        approver = self.callers.current(ticket.record.approver) if ticket else None
        if ticket is None or approver is None:
            return None
        request, by = ticket.record.request, approver.owner
        key = replace(
            # Nobody is told this secret: the client has only tokens.
            new_key_record(by.org, by.user, request.app, "member", new_secret("wk"), self.clock()),
            allow=approver.key.allow,
            tools=approver.key.tools,
            grant=Grant(request.client, by.key_id, request.scopes),
        )
        record = self.audit.record(by, "grant.create", f"{key.owner.key_id} {by.user}", detail=f"for {request.app}")
        try:
            return self._issue(key, ABSENT, ticket.used_up(), record)
        except Conflict:
            return None

    def key_of_token(self, token: str, refresh: bool) -> Key | None:
        """The grant to which a token belongs. `refresh` says whether it is a refresh token or an access token."""
        ticket = self.tickets.find("refresh" if refresh else "owner", token, Bearer)
        caller = self.callers.for_bearer(ticket.record) if ticket else None
        return caller.key if caller and caller.key.grant else None

    def refresh(self, token: str) -> TokenPair | None:
        """Trade a refresh token for new tokens. None if it no longer works."""
        while ticket := self.tickets.find("refresh", token, _RefreshToken):
            used_at, now = ticket.record.used_at, self.clock()
            item = self.store.get(layout.key(ticket.record.org, ticket.record.key_id))
            key = layout.unpack(item, Key) if item else None
            if item is None or key is None or key.secret_hash != ticket.record.key_hash:
                return None
            try:
                if used_at is None or now - used_at <= REUSE_SECONDS:
                    used = replace(ticket.record, used_at=used_at or now)
                    return self._issue(key, item.stamp, self.tickets.put("refresh", token, used, USED_TOKEN_KEPT))
                self._end_tokens(key, item)
            except Conflict:
                continue
        return None

    def all(self, caller: Caller) -> GrantList:
        return {"grants": [key_summary(key) for key in self._visible(caller, "grant.list")]}

    def delete(self, caller: Caller, key_id: str, dry_run: bool = False) -> Deleted | Impact:
        key = next((key for key in self._visible(caller, "grant.delete") if key.owner.key_id == key_id), None)
        if key is None:
            raise Refusal("not_found", "There is no such grant, or it is someone else's. List yours to find its id.")
        if dry_run:
            return self.changes.dry_run(key.owner.org, Delete(layout.key(key.owner.org, key_id)))
        self.revoke(key.owner, caller.owner)
        return {"deleted": key_id}

    def revoke(self, grant: Owner, by: Owner) -> None:
        record = self.audit.record(by, "grant.delete", f"{grant.key_id} {grant.user}")
        self.changes.apply(grant.org, Delete(layout.key(grant.org, grant.key_id)), record)

    def _visible(self, caller: Caller, action: str) -> list[Key]:
        if not caller.is_admin:
            self.audit.require_person(caller, action)
        keys = live_keys(self.store, caller.owner.org, self.clock())
        return [key for key in keys if key.grant and (caller.is_admin or key.owner.user == caller.owner.user)]

    def _end_tokens(self, key: Key, item: Item) -> None:
        """End all of a grant's tokens, but not its watches. A replayed refresh token may have been stolen."""
        ended = layout.pack(item.address, replace(key, secret_hash=hash_secret(new_secret("wk"))), item.ttl)
        record = self.audit.record(key.owner, "grant.refresh", denial="A used refresh token was sent again.")
        self.store.write(Put(ended, item.stamp), record)

    def _issue(self, key: Key, expect: str, *other_changes: Change) -> TokenPair:
        tokens, bearer = TokenPair(new_secret("wka"), new_secret("wkr")), Bearer.of(key)
        self.store.write(
            Put(layout.pack(layout.key(key.owner.org, key.owner.key_id), key, self.clock() + UNUSED_SECONDS), expect),
            self.tickets.put("owner", tokens.access, bearer, ACCESS_SECONDS),
            self.tickets.put("refresh", tokens.refresh, bearer, UNUSED_SECONDS),
            *other_changes,
        )
        return tokens
