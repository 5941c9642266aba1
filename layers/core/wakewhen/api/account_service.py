"""The use cases about accounts and apps, built from a platform's adapters."""

from collections.abc import Callable

from wakewhen.accounts.apps.access import AppAccess
from wakewhen.accounts.apps.registry import AppRegistry
from wakewhen.accounts.apps.samples import Samples
from wakewhen.accounts.apps.search import ToolSearch
from wakewhen.accounts.apps.tools import AppTools
from wakewhen.accounts.audit import Audit
from wakewhen.accounts.callers import Callers
from wakewhen.accounts.changes import AccessChanges
from wakewhen.accounts.credentials import Credentials
from wakewhen.accounts.keyring import Keyring
from wakewhen.accounts.keys import Keys
from wakewhen.accounts.organisations import Organisations
from wakewhen.accounts.policies import Policies
from wakewhen.accounts.sign_in.approvals import Approvals
from wakewhen.accounts.sign_in.clients import OAuthClients
from wakewhen.accounts.sign_in.grants import Grants
from wakewhen.accounts.sign_in.sessions import Sessions
from wakewhen.accounts.sign_in.tickets import Tickets
from wakewhen.accounts.vault import Vault
from wakewhen.model.settings import Settings
from wakewhen.model.times import Clock
from wakewhen.net.mcp.ports import Apps
from wakewhen.net.ports import Web
from wakewhen.storage.store import Store
from wakewhen.watches.managing.revocation import Revoker
from wakewhen.watches.repository import Watches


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
        self.callers = callers = Callers(store, clock)
        self.audit = audit = Audit(store, clock, settings)
        changes = AccessChanges(store, clock, Revoker(store, watches))
        self.organisations = Organisations(store, clock, settings)
        self.keys = Keys(store, clock, changes, audit)
        self.policies = Policies(store, clock, self.organisations, changes, audit, settings)
        self.credentials = Credentials(store, clock, keyring, audit, is_allowed_host)

        app_tools = AppTools(store, clock, keyring, vault, apps)
        self.app_registry = AppRegistry(store, clock, app_tools, keyring, vault, web, changes, audit)
        self.app_access = AppAccess(store, clock, app_tools, keyring, apps, audit)
        self.tool_search = ToolSearch(app_tools, Samples(store, clock), audit)

        tickets = Tickets(store, clock)
        self.sessions = Sessions(store, clock, tickets, callers, audit)
        self.oauth_clients = OAuthClients(store, clock, tickets, vault, web)
        self.approvals = Approvals(store, tickets, audit)
        self.grants = Grants(store, clock, tickets, callers, changes, audit)
