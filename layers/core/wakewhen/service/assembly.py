"""The use cases that serve requests, put together from the ports."""

from collections.abc import Callable

from wakewhen.model.settings import Settings
from wakewhen.ports import Apps, Bell, Examiner, Vault, Web
from wakewhen.service.apps import AppRegistry
from wakewhen.service.audit import Audit
from wakewhen.service.callers import Callers
from wakewhen.service.catalogue import Catalogue
from wakewhen.service.credentials import Credentials
from wakewhen.service.idempotency import Idempotency
from wakewhen.service.keyring import Keyring
from wakewhen.service.keys import Keys
from wakewhen.service.listing import Listings
from wakewhen.service.manage import Managing
from wakewhen.service.organisations import Organisations
from wakewhen.service.policies import Policies
from wakewhen.service.start import Starting
from wakewhen.service.wait import Waiting
from wakewhen.service.watches import Watches


class Service:
    def __init__(
        self,
        watches: Watches,
        settings: Settings,
        *,
        examiner: Examiner,
        bell: Bell,
        vault: Vault,
        web: Web,
        apps: Apps,
        is_allowed_host: Callable[[str], bool],
    ) -> None:
        store, clock = watches.store, watches.clock
        keyring = Keyring(store, vault)
        self.settings = settings
        self.callers = Callers(store)
        self.audit = audit = Audit(store, clock, settings)
        self.organisations = Organisations(store, clock, settings)
        self.keys = Keys(watches, audit)
        self.policies = Policies(store, self.organisations, audit, settings)
        self.credentials = Credentials(store, clock, keyring, audit, is_allowed_host)
        self.apps = AppRegistry(store, Catalogue(store, clock, keyring, apps), keyring, web, audit)
        self.starting = Starting(watches, examiner, keyring, vault, Idempotency(store, clock, vault), audit, settings)
        self.listings = Listings(watches, audit)
        self.managing = Managing(watches, examiner, audit, settings)
        self.waiting = Waiting(watches, bell, settings)
