"""Reaching an organisation's apps as one of its users, and knowing which tools they have."""

import threading
from contextlib import AbstractContextManager
from typing import NamedTuple

from wakewhen.accounts.keyring import Keyring
from wakewhen.accounts.records import App, Owner
from wakewhen.model.times import Clock
from wakewhen.net.ports import Apps, AppSession, AppTool, Secret
from wakewhen.storage import layout
from wakewhen.storage.store import Store

WEB = "web"
"""The built-in app."""
LIST_KEPT = 60
LISTS_KEPT = 256


class AppEndpoint(NamedTuple):
    """An app's address, and the credential with which one user reaches it."""

    url: str
    secret: Secret | None


def is_read_only(app: App, tool: AppTool) -> bool:
    return tool.read_only or tool.name in app.read_only_tools


class AppTools:
    def __init__(self, store: Store, clock: Clock, keyring: Keyring, apps: Apps) -> None:
        self._store = store
        self._clock = clock
        self._keyring = keyring
        self._apps = apps
        self._lists: dict[AppEndpoint, tuple[float, dict[str, AppTool]]] = {}
        self._lock = threading.Lock()

    def app(self, org: str, name: str) -> App | None:
        item = self._store.get(layout.app(org, name))
        return layout.unpack(item, App) if item else None

    def own_credential(self, user: Owner, app: App) -> str | None:
        item = self._store.get(layout.app_credential(user.org, app.name, user.user))
        return layout.unpack(item, str) if item else None

    def endpoint(self, user: Owner, app: App) -> AppEndpoint:
        """A user's own credential that has gone is a failure: falling back would change who is calling."""
        own = self.own_credential(user, app)
        urn = own or app.shared_credential
        return AppEndpoint(app.url, self._keyring.open(user, urn, app.url, lent=own is None) if urn else None)

    def connect(self, endpoint: AppEndpoint, seconds: float) -> AbstractContextManager[AppSession]:
        return self._apps.connect(endpoint.url, endpoint.secret, seconds)

    def recent_tools(self, endpoint: AppEndpoint) -> dict[str, AppTool]:
        listed_at, tools = self._lists.get(endpoint, (0.0, {}))
        return tools if 0 <= self._clock() - listed_at < LIST_KEPT else {}

    def tools(self, endpoint: AppEndpoint, session: AppSession) -> dict[str, AppTool]:
        tools = {tool.name: tool for tool in session.tools()}
        with self._lock:
            if len(self._lists) >= LISTS_KEPT:
                self._lists.clear()
            self._lists[endpoint] = (self._clock(), tools)
        return tools
