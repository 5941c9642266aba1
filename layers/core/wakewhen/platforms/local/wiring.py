"""The whole service in one process, on one data folder."""

import fcntl
import logging
import os
import queue
import threading
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from wakewhen.api.service import Service
from wakewhen.events.deliver import Deliverer
from wakewhen.events.dispatch import Dispatcher
from wakewhen.events.sweep import Sweeper
from wakewhen.model.errors import FailureCode
from wakewhen.model.limits import MINUTE
from wakewhen.model.settings import Settings
from wakewhen.model.times import Clock
from wakewhen.net.addresses import AddressRule
from wakewhen.net.http.web import RequestsWeb
from wakewhen.net.mcp.apps import McpApps
from wakewhen.platforms.local.allow_list import AllowList
from wakewhen.platforms.local.folder import DATABASE
from wakewhen.platforms.local.notifier import LocalNotifier
from wakewhen.platforms.local.sqlite import SqliteStore
from wakewhen.platforms.local.threads import spawn, surviving
from wakewhen.platforms.local.timer import HeapTimer
from wakewhen.platforms.local.vault import FileVault
from wakewhen.platforms.local.webhooks import StoredWebhookQueue
from wakewhen.sandbox.workers import Workers
from wakewhen.sources.registry import build_sources
from wakewhen.storage import layout
from wakewhen.storage.items import Item
from wakewhen.watches.checking.check import Checker
from wakewhen.watches.repository import Watches

STOP_SECONDS = 2

log = logging.getLogger(__name__)


class FolderInUse(Exception):
    def __init__(self, folder: Path) -> None:
        super().__init__(f"Another wakewhen is already serving {folder}. Use that one, or set WAKEWHEN_DATA_DIR.")


class LogMetrics:
    def checked(self, ref: str, seconds: float, lateness: float, triggers: int, failure: FailureCode | None) -> None:
        level = logging.INFO if triggers or failure else logging.DEBUG
        outcome = f"failed ({failure})" if failure else "fired" if triggers else "quiet"
        log.log(level, "%s %s in %.3f s, %.3f s late", ref, outcome, seconds, lateness)

    def pushed(self, lag: float) -> None:
        log.debug("Events were dispatched %.3f s after their commit", lag)


def database(folder: Path) -> Path:
    """The database's path, with the folder and the file made private if they are new."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    path = folder / DATABASE
    if not path.exists():
        path.touch(mode=0o600)
    return path


class LocalService:
    """A context manager. Inside it, watches are checked, expired and delivered, and `service` takes requests."""

    def __init__(self, folder: Path, settings: Settings, clock: Clock = time.time) -> None:
        self._folder = folder
        self._settings = settings
        self._clock = clock
        self._outbox: queue.SimpleQueue[Item | None] = queue.SimpleQueue()
        self._stopping = threading.Event()
        self.notifier = LocalNotifier()

    def __enter__(self) -> Self:
        with ExitStack() as exits:
            self._open(exits)
            self._exits = exits.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._exits.close()

    def release_waiters(self) -> None:
        """Have every waiter told to ask again."""
        self.service.waiting.close()
        self.notifier.notify_all()

    def _open(self, exits: ExitStack) -> None:
        settings, rule = (
            self._settings,
            AddressRule(self._settings.allow_hosts, allow_list=AllowList(self._folder).read),
        )
        path = database(self._folder)
        try:
            fcntl.flock(exits.enter_context((self._folder / "lock").open("w")), fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise FolderInUse(self._folder) from None
        self.store = SqliteStore(path, self._feed)
        exits.callback(self.store.close)
        sandbox = Workers(os.cpu_count() or 2)
        exits.callback(sandbox.close)

        watches, vault = Watches(self.store, self._clock), FileVault(self._folder / "vault.key")
        web, apps, metrics = RequestsWeb(rule), McpApps(rule), LogMetrics()
        exits.callback(apps.close)
        store, clock = self.store, self._clock
        sources = build_sources(store, clock, settings, web=web, sandbox=sandbox, apps=apps, vault=vault)
        checker = Checker(watches, sources, sandbox, web, metrics, clock)
        self.service = Service(
            store,
            clock,
            watches,
            settings,
            check_runner=checker,
            notifier=self.notifier,
            vault=vault,
            web=web,
            apps=apps,
            is_allowed_host=rule.exempts,
            sole_server=True,
        )
        timer = HeapTimer(checker.tick, self._clock)
        webhooks = StoredWebhookQueue(store, clock, watches, Deliverer(store, clock, watches, web, vault))
        dispatcher = Dispatcher(store, clock, watches, self.notifier, timer, None, webhooks, metrics)
        sweeper = Sweeper(store, clock, watches, dispatcher)
        sandbox.warm()
        sweeper.restart()

        webhooks.start()
        exits.callback(webhooks.stop)
        exits.callback(spawn("dispatch", lambda: self._dispatch(dispatcher)).join)
        exits.callback(self._outbox.put, None)
        exits.callback(spawn("sweep", lambda: self._sweep(sweeper)).join)
        exits.callback(self._stopping.set)
        timer.start()
        exits.callback(timer.stop, STOP_SECONDS)

    def _feed(self, entry: Item) -> None:
        # The dispatcher notifies too, but only after earlier commits have been synced to disk.
        self.notifier.notify(layout.ref_at(entry.address))
        self._outbox.put(entry)

    def _dispatch(self, dispatcher: Dispatcher) -> None:
        while entry := self._outbox.get():
            with surviving("Dispatch"):
                dispatcher.dispatch(entry)

    def _sweep(self, sweeper: Sweeper) -> None:
        swept = self._clock() // MINUTE
        while not self._stopping.wait(1):
            with surviving("Expiry"):
                sweeper.expire(horizon=2)
            if (minute := self._clock() // MINUTE) != swept:
                swept = minute
                with surviving("The sweep"):
                    self.store.purge(self._clock())
                    sweeper.sweep()
