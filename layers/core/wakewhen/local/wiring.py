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

from wakewhen.local.bell import LocalBell
from wakewhen.local.folder import DATABASE
from wakewhen.local.sqlite import SqliteStore
from wakewhen.local.threads import spawn, surviving
from wakewhen.local.timer import HeapTimer
from wakewhen.local.vault import FileVault
from wakewhen.local.webhooks import StoredWebhookQueue
from wakewhen.model.errors import FailureCode
from wakewhen.model.items import Item
from wakewhen.model.limits import MINUTE
from wakewhen.model.settings import Settings
from wakewhen.net.addresses import AddressRule
from wakewhen.net.apps import McpApps
from wakewhen.net.web import RequestsWeb
from wakewhen.ports import Clock
from wakewhen.sandbox.pool import Workers
from wakewhen.service import layout
from wakewhen.service.assembly import Service
from wakewhen.service.check import Checking
from wakewhen.service.deliver import Delivering
from wakewhen.service.dispatch import Dispatching
from wakewhen.service.sweep import MOST, Sweeping
from wakewhen.service.watches import Watches

STOP_SECONDS = 2

log = logging.getLogger(__name__)


class FolderInUse(Exception):
    def __init__(self, folder: Path) -> None:
        super().__init__(f"Another wakewhen is already serving {folder}. Use that one, or set WAKEWHEN_DATA_DIR.")


class LogMeter:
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
        self._notices: queue.SimpleQueue[Item | None] = queue.SimpleQueue()
        self._stopping = threading.Event()
        self.bell = LocalBell()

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
        self.bell.ring_all()

    def _open(self, exits: ExitStack) -> None:
        settings, rule = self._settings, AddressRule(self._settings.allow_hosts)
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
        web, apps, meter = RequestsWeb(rule), McpApps(rule), LogMeter()
        checking = Checking(watches, settings, web=web, sandbox=sandbox, apps=apps, vault=vault, meter=meter)
        self.service = Service(
            watches,
            settings,
            examiner=checking,
            bell=self.bell,
            vault=vault,
            web=web,
            apps=apps,
            is_allowed_host=rule.exempts,
        )
        timer = HeapTimer(checking.tick, self._clock)
        webhooks = StoredWebhookQueue(watches, Delivering(watches, web, vault))
        dispatching = Dispatching(watches, self.bell, timer, None, webhooks, meter)
        sweeping = Sweeping(watches, dispatching)
        sandbox.warm()
        sweeping.restart()

        webhooks.start()
        exits.callback(webhooks.stop)
        exits.callback(spawn("dispatch", lambda: self._dispatch(dispatching)).join)
        exits.callback(self._notices.put, None)
        exits.callback(spawn("sweep", lambda: self._sweep(sweeping)).join)
        exits.callback(self._stopping.set)
        timer.start()
        exits.callback(timer.stop, STOP_SECONDS)

    def _feed(self, notice: Item) -> None:
        # Dispatch rings too, but its turn can come after other commits have been synced to disk.
        self.bell.ring(layout.ref_at(notice.address))
        self._notices.put(notice)

    def _dispatch(self, dispatching: Dispatching) -> None:
        while notice := self._notices.get():
            with surviving("Dispatch"):
                dispatching.dispatch(notice)

    def _sweep(self, sweeping: Sweeping) -> None:
        swept = self._clock() // MINUTE
        while not self._stopping.wait(1):
            with surviving("Expiry"):
                sweeping.watches.expire_due(MOST)
            if (minute := self._clock() // MINUTE) != swept:
                swept = minute
                with surviving("The sweep"):
                    self.store.purge(self._clock())
                    sweeping.sweep()
