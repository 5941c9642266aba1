"""The use cases that serve requests, built from a platform's adapters."""

from collections.abc import Callable

from wakewhen.accounts.destinations import ChatDestinations
from wakewhen.accounts.vault import Vault
from wakewhen.api.account_service import AccountService
from wakewhen.events.inbox import Inboxes
from wakewhen.events.owner_waits import OwnerWaits
from wakewhen.events.ports import WaiterNotifier
from wakewhen.events.subscriptions.reading import SubscriptionReader
from wakewhen.events.subscriptions.webhooks import WebhookSubscriptions
from wakewhen.events.wait import Waiting
from wakewhen.model.limits import CHECK_SECONDS
from wakewhen.model.settings import Settings
from wakewhen.model.times import Clock
from wakewhen.net.mcp.ports import Apps
from wakewhen.net.ports import Web
from wakewhen.schedules.progress import LATENESS
from wakewhen.sources.pacing import Pacer
from wakewhen.storage.store import Store
from wakewhen.watches.access import WatchFinder
from wakewhen.watches.checking.posts import Posts
from wakewhen.watches.managing.details import Details
from wakewhen.watches.managing.edit import Editor
from wakewhen.watches.managing.listing import Listings
from wakewhen.watches.managing.manage import WatchActions
from wakewhen.watches.ports import CheckRunner
from wakewhen.watches.repository import Watches
from wakewhen.watches.starting.define import Definer
from wakewhen.watches.starting.idempotency import Idempotency
from wakewhen.watches.starting.start import Starter


class Service(AccountService):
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
        sole_server: bool = False,
    ) -> None:
        """`sole_server` says that this one process serves every request, and runs every check on its own timer."""
        super().__init__(
            store, clock, watches, settings, vault=vault, web=web, apps=apps, is_allowed_host=is_allowed_host
        )
        audit = self.audit
        self.destinations = ChatDestinations(store, vault, web, audit)
        definer = Definer(self.keyring, self.destinations, vault, web, settings)
        self.starter = Starter(
            store,
            clock,
            watches,
            check_runner,
            definer,
            Idempotency(store, clock, vault, clock() if sole_server else 0),
            audit,
            settings,
        )
        finder = WatchFinder(watches, audit)
        overdue_after = CHECK_SECONDS + 5 if sole_server else 2 * LATENESS
        self.listings = Listings(watches, clock, audit, Pacer(store, clock), settings, overdue_after)
        self.actions = WatchActions(watches, finder, self.listings, check_runner, audit, definer)
        self.waiting = Waiting(store, clock, watches, notifier, settings)
        self.owner_waits = OwnerWaits(self.waiting, Inboxes(store, clock), finder, audit)
        self.subscription_reader = SubscriptionReader(store, clock, self.waiting, finder, audit)
        self.webhook_subscriptions = WebhookSubscriptions(store, clock, self.subscription_reader, web, vault, audit)
        self.details = Details(finder, self.listings, audit, clock)
        self.editor = Editor(store, clock, watches, finder, definer, check_runner, audit, settings)
        self.posts = Posts(watches, vault, check_runner)
