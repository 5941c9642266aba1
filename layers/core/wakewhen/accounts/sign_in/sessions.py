"""Sign-in links for the console. A link holds a code that works once, and gives a token that acts as the key."""

from dataclasses import dataclass

from wakewhen.accounts.audit import Audit
from wakewhen.accounts.callers import Callers
from wakewhen.accounts.records import Bearer, Caller
from wakewhen.accounts.sign_in.tickets import Tickets, new_secret
from wakewhen.model.errors import Refusal
from wakewhen.model.limits import DAY, MINUTE
from wakewhen.model.replies import ConsoleSession, SignInLink
from wakewhen.model.times import Clock, iso
from wakewhen.storage.items import Conflict
from wakewhen.storage.store import Store

CODE_SECONDS = 15 * MINUTE
SESSION_SECONDS = 7 * DAY


@dataclass(frozen=True)
class Sessions:
    store: Store
    clock: Clock
    tickets: Tickets
    callers: Callers
    audit: Audit

    def link(self, caller: Caller, base_url: str) -> SignInLink:
        if caller.key.grant:
            denial = "A client that signed in by OAuth cannot make a console link. Use a key of your own."
            raise self.audit.deny(caller.owner, "console.link", denial)
        code = new_secret("wkc")
        self.store.write(self.tickets.put("sign-in", code, Bearer.of(caller.key), CODE_SECONDS))
        return {"url": f"{base_url}/console#code={code}", "expiresAt": iso(self.clock() + CODE_SECONDS)}

    def open(self, code: str) -> ConsoleSession:
        ticket = self.tickets.find("sign-in", code, Bearer)
        caller = self.callers.for_bearer(ticket.record) if ticket else None
        if ticket is None or caller is None:
            raise _link_not_valid()
        token = new_secret("wks")
        try:
            self.store.write(
                ticket.used_up(),
                self.tickets.put("owner", token, ticket.record, SESSION_SECONDS),
                self.audit.record(caller.owner, "console.sign_in"),
            )
        except Conflict:
            raise _link_not_valid() from None
        return {"key": token, "expiresAt": iso(self.clock() + SESSION_SECONDS)}


def _link_not_valid() -> Refusal:
    return Refusal(
        "unauthenticated", "This sign-in link has been used or has expired. `wakewhen console` gives another."
    )
