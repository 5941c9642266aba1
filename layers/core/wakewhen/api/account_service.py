"""The use cases about accounts and apps, put together from the ports."""

from collections.abc import Callable

from wakewhen.accounts.app_tools import AppTools
from wakewhen.accounts.apps import AppRegistry
from wakewhen.accounts.audit import Audit
from wakewhen.accounts.callers import Callers
from wakewhen.accounts.credentials import Credentials
from wakewhen.accounts.keyring import Keyring
from wakewhen.accounts.keys import Keys
from wakewhen.accounts.organisations import Organisations
from wakewhen.accounts.policies import Policies
from wakewhen.accounts.vault import Vault
from wakewhen.model.settings import Settings
from wakewhen.model.times import Clock
from wakewhen.net.mcp.ports import Apps
from wakewhen.net.ports import Web
from wakewhen.storage.store import Store
from wakewhen.watches.repository import Watches
from wakewhen.watches.revocation import Revoker


class AccountService:
    def __init__(
        self,
        store: Store,
        clock: Clock,
        watches: Watches,
        settings: Settings,
        *,
        vault: Vault,
        web: Web,
        apps: Apps,
        is_allowed_host: Callable[[str], bool],
    ) -> None:
        self.settings = settings
        self.keyring = keyring = Keyring(store, vault)
        self.callers = Callers(store)
        self.audit = audit = Audit(store, clock, settings)
        self.organisations = Organisations(store, clock, settings)
        self.keys = Keys(store, clock, audit, Revoker(store, watches).begin)
        self.policies = Policies(store, self.organisations, audit, settings)
        self.credentials = Credentials(store, clock, keyring, audit, is_allowed_host)
        self.apps = AppRegistry(store, AppTools(store, clock, keyring, apps), keyring, web, audit)
