"""A person's chat destinations. Whoever has such an address can post to it, so it is stored as a secret."""

import re
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import urlsplit

from msgspec import Struct

from wakewhen.accounts.audit import Audit
from wakewhen.accounts.policy import OWNER_TOOL
from wakewhen.accounts.records import Caller, Owner
from wakewhen.accounts.vault import Vault
from wakewhen.model.enums import ChatService
from wakewhen.model.errors import CheckFailed, Refusal, invalid
from wakewhen.model.replies import Deleted, DestinationList, DestinationSummary
from wakewhen.net.ports import Web
from wakewhen.storage import layout
from wakewhen.storage.items import Address, Delete, Put
from wakewhen.storage.store import Store

NAME = re.compile(r"[A-Za-z0-9][\w.-]{0,39}", re.ASCII)
MAX_DESTINATIONS = 50

_DOMAINS: dict[ChatService, tuple[str, ...]] = {
    "slack": ("slack.com", "slack-gov.com"),
    "discord": ("discord.com", "discordapp.com"),
    "teams": ("webhook.office.com", "logic.azure.com", "powerplatform.com"),
    "ntfy": ("ntfy.sh",),
}


class StoredDestination(Struct, frozen=True):
    service: ChatService
    host: str
    sealed_url: bytes


class Destination(NamedTuple):
    service: ChatService
    url: str


def open_destination(store: Store, vault: Vault, owner: Owner, name: str) -> Destination | None:
    item = store.get(_address(owner, name))
    if item is None:
        return None
    stored = layout.unpack(item, StoredDestination)
    return Destination(stored.service, vault.open(stored.sealed_url, _context(owner, name)).decode())


@dataclass(frozen=True)
class ChatDestinations:
    store: Store
    vault: Vault
    web: Web
    audit: Audit

    def put(self, caller: Caller, name: str, url: str, service: ChatService | None) -> DestinationSummary:
        # Replacing an address redirects the events of every watch that notifies it, so it needs the right to read them.
        self.audit.require_tool(caller, OWNER_TOOL)
        owner, host = caller.owner, urlsplit(url).hostname or ""
        if not NAME.fullmatch(name):
            raise invalid("name", "must be up to 40 letters, digits, dots, dashes and underscores.")
        service = service or _service_at(host)
        if len([each for each in self.all(caller)["destinations"] if each["name"] != name]) >= MAX_DESTINATIONS:
            raise Refusal("limit_reached", f"You may have at most {MAX_DESTINATIONS} destinations. Remove one first.")
        try:
            self.web.admit(url)
        except CheckFailed as failed:
            raise Refusal("url_forbidden", failed.failure.message, "url") from None
        stored = StoredDestination(service, host, self.vault.seal(url.encode(), _context(owner, name)))
        self.store.write(
            Put(layout.pack(_address(owner, name), stored)), self.audit.record(owner, "destination.put", name)
        )
        return _summary(name, stored)

    def all(self, caller: Caller) -> DestinationList:
        items = self.store.query(_address(caller.owner, "").partition)
        return {"destinations": [_summary(item.address.name, layout.unpack(item, StoredDestination)) for item in items]}

    def delete(self, caller: Caller, name: str) -> Deleted:
        self.audit.require_tool(caller, OWNER_TOOL)
        address = _address(caller.owner, name)
        if self.store.get(address) is None:
            raise Refusal("not_found", "You have no destination of this name. List yours to find it.")
        self.store.write(Delete(address), self.audit.record(caller.owner, "destination.delete", name))
        return {"deleted": name}

    def require(self, owner: Owner, name: str) -> None:
        if self.store.get(_address(owner, name)) is None:
            raise invalid("notify", f'you have no destination "{name}". `wakewhen destinations add` stores one.')


def _service_at(host: str) -> ChatService:
    for service, domains in _DOMAINS.items():
        if any(f".{host}".endswith(f".{domain}") for domain in domains):
            return service
    raise invalid("type", f"is needed, because {host} is not a known chat service. Give one of {', '.join(_DOMAINS)}.")


def _summary(name: str, stored: StoredDestination) -> DestinationSummary:
    return {"name": name, "type": stored.service, "host": stored.host}


def _address(owner: Owner, name: str) -> Address:
    return Address(f"c#{owner.org}#{owner.user}", name)


def _context(owner: Owner, name: str) -> dict[str, str]:
    return {"org": owner.org, "destination": f"{owner.user}/{name}"}
