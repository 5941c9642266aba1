"""An app's encrypted secrets: its command or OAuth client, and each person's tokens."""

from dataclasses import dataclass
from typing import TypeVar

import msgspec

from wakewhen.accounts.vault import Vault
from wakewhen.model.times import Clock
from wakewhen.model.values import encode
from wakewhen.storage import layout
from wakewhen.storage.items import ABSENT, Address, Conflict, Delete, Item, Put
from wakewhen.storage.store import Store

Setting = TypeVar("Setting")


def app_partition(org: str, app: str) -> str:
    """The partition of people's tokens and samples. On AWS a check may write to it, but not to keys or policies."""
    return f"t#{org}#{app}"


def seal_setting(vault: Vault, org: str, app: str, setting: object) -> bytes:
    return vault.seal(encode(setting), _context(org, app))


def open_setting(vault: Vault, org: str, app: str, sealed: bytes, shape: type[Setting]) -> Setting:
    return msgspec.json.decode(vault.open(sealed, _context(org, app)), type=shape)


def _context(org: str, app: str) -> dict[str, str]:
    return {"org": org, "credential": f"app:{app}"}


@dataclass(frozen=True)
class SealedTokens:
    """The TokenStore of one app."""

    store: Store
    clock: Clock
    vault: Vault
    org: str
    app: str

    def get(self, name: str) -> str | None:
        return self._value(name, self.store.get(self._address(name)))

    def compare_and_set(self, name: str, expected: str | None, value: str | None, seconds: int | None) -> bool:
        address = self._address(name)
        item = self.store.get(address)
        if self._value(name, item) != expected:
            return False
        stamp = item.stamp if item else ABSENT
        try:
            if value is None:
                self.store.write(Delete(address, stamp))
            else:
                sealed = self.vault.seal(value.encode(), self._context(name))
                self.store.write(Put(layout.pack(address, sealed, self.clock() + seconds if seconds else None), stamp))
        except Conflict:
            return False
        return True

    def _value(self, name: str, item: Item | None) -> str | None:
        if item is None or not layout.is_kept(item, self.clock()):
            return None
        return self.vault.open(item.body, self._context(name)).decode()

    def _address(self, name: str) -> Address:
        return Address(app_partition(self.org, self.app), f"oauth#{name}")

    def _context(self, name: str) -> dict[str, str]:
        return {**_context(self.org, self.app), "signIn": name}
