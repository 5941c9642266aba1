"""The use cases that serve requests, put together from the ports."""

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
from wakewhen.events.ports import WaiterNotifier
from wakewhen.events.wait import Waiting
from wakewhen.model.settings import Settings
from wakewhen.model.times import Clock
from wakewhen.net.ports import Apps, Web
from wakewhen.storage.store import Store
from wakewhen.watches.idempotency import Idempotency
from wakewhen.watches.listing import Listings
from wakewhen.watches.manage import WatchActions
from wakewhen.watches.ports import CheckRunner
from wakewhen.watches.repository import Watches
from wakewhen.watches.revocation import Revoker
from wakewhen.watches.start import Starter


class Service:
    def __init__(
        self,
        store: Store,
        clock: Clock,
        watches: Watches,
        settings: Settings,
        *,
        check_runner: CheckRunner,
        notifier: WaiterNotifier,
        vault: Vault,
        web: Web,
        apps: Apps,
        is_allowed_host: Callable[[str], bool],
    ) -> None:
        keyring = Keyring(store, vault)
        self.settings = settings
        self.callers = Callers(store)
        self.audit = audit = Audit(store, clock, settings)
        self.organisations = Organisations(store, clock, settings)
        self.keys = Keys(store, clock, audit, Revoker(store, watches).begin)
        self.policies = Policies(store, self.organisations, audit, settings)
        self.credentials = Credentials(store, clock, keyring, audit, is_allowed_host)
        self.apps = AppRegistry(store, AppTools(store, clock, keyring, apps), keyring, web, audit)
        self.starter = Starter(
            store, clock, watches, check_runner, vault, Idempotency(store, clock, vault), audit, settings
        )
        self.listings = Listings(watches, clock, audit)
        self.actions = WatchActions(watches, clock, check_runner, audit, settings)
        self.waiting = Waiting(store, clock, watches, notifier, settings)
