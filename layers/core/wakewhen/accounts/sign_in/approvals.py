"""A client's request for access, from when it is made until a person approves or denies it in the console."""

from dataclasses import dataclass
from urllib.parse import urlencode

from msgspec import Struct

from wakewhen.accounts.audit import Audit
from wakewhen.accounts.records import Caller, ClientApp, Owner
from wakewhen.accounts.sign_in.tickets import Ticket, Tickets, new_secret
from wakewhen.model.errors import Refusal
from wakewhen.model.limits import MINUTE
from wakewhen.model.replies import AuthorizationAnswer, AuthorizationSummary
from wakewhen.storage.items import Change, Conflict
from wakewhen.storage.store import Store

REQUEST_SECONDS = 15 * MINUTE
CODE_SECONDS = 5 * MINUTE


class AccessRequest(Struct, frozen=True):
    client: ClientApp
    app: str
    """The client app under whose policy the grant will act."""
    issuer: str
    redirect_uri: str
    redirect_uri_given: bool
    code_challenge: str
    state: str | None
    scopes: tuple[str, ...]


class Approval(Struct, frozen=True):
    """The approved request that is stored under an authorization code."""

    request: AccessRequest
    approver: Owner


@dataclass(frozen=True)
class Approvals:
    store: Store
    tickets: Tickets
    audit: Audit

    def ask(self, request: AccessRequest) -> str:
        """Store a request, and return the console's address at which it is answered."""
        request_id = new_secret("wkq")
        self.store.write(self.tickets.put("request", request_id, request, REQUEST_SECONDS))
        return f"{request.issuer}/console#/authorize/{request_id}"

    def show(self, caller: Caller, request_id: str) -> AuthorizationSummary:
        request = self._find_unanswered(caller, request_id).record
        return {
            "client": request.client.summary(),
            "app": request.app,
            "redirectUri": request.redirect_uri,
            "user": caller.owner.user,
        }

    def approve(self, caller: Caller, request_id: str) -> AuthorizationAnswer:
        ticket, code = self._find_unanswered(caller, request_id), new_secret("wkg")
        approval = self.tickets.put("code", code, Approval(ticket.record, caller.owner), CODE_SECONDS)
        return self._answer(ticket, {"code": code}, approval)

    def deny(self, caller: Caller, request_id: str) -> AuthorizationAnswer:
        return self._answer(self._find_unanswered(caller, request_id), {"error": "access_denied"})

    def _find_unanswered(self, caller: Caller, request_id: str) -> Ticket[AccessRequest]:
        self.audit.require_person(caller, "grant.approve")
        ticket = self.tickets.find("request", request_id, AccessRequest)
        if ticket is None:
            raise _gone()
        return ticket

    def _answer(
        self, ticket: Ticket[AccessRequest], outcome: dict[str, str], *other_changes: Change
    ) -> AuthorizationAnswer:
        try:
            self.store.write(ticket.used_up(), *other_changes)
        except Conflict:
            raise _gone() from None
        request = ticket.record
        state = {} if request.state is None else {"state": request.state}
        query = urlencode({**outcome, **state, "iss": request.issuer})
        return {"redirectUrl": f"{request.redirect_uri}{'&' if '?' in request.redirect_uri else '?'}{query}"}


def _gone() -> Refusal:
    return Refusal("not_found", "This request has been answered or has expired. Connect again from the client.")
