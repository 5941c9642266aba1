"""Reaching an organisation's apps as one of its users, and knowing which tools they have."""

import threading
from contextlib import AbstractContextManager
from typing import NamedTuple

from wakewhen.model.access import App, AppTool
from wakewhen.model.pages import Secret
from wakewhen.model.watch import Owner
from wakewhen.ports import Apps, AppSession, Clock, Store
from wakewhen.service import layout
from wakewhen.service.keyring import Keyring

WEB = "web"
"""The built-in app."""
LIST_KEPT = 60
LISTS_KEPT = 256


class Route(NamedTuple):
    """An app's address, and the credential with which one user reaches it."""

    url: str
    secret: Secret | None


def is_read_only(app: App, tool: AppTool) -> bool:
    return tool.read_only or tool.name in app.read_only_tools


class Catalogue:
    def __init__(self, store: Store, clock: Clock, keyring: Keyring, apps: Apps) -> None:
        self._store = store
        self._clock = clock
        self._keyring = keyring
        self._apps = apps
        self._lists: dict[Route, tuple[float, dict[str, AppTool]]] = {}
        self._lock = threading.Lock()

    def app(self, org: str, name: str) -> App | None:
        item = self._store.get(layout.app(org, name))
        return layout.unpack(item, App) if item else None

    def own_credential(self, user: Owner, app: App) -> str | None:
        item = self._store.get(layout.app_credential(user.org, app.name, user.user))
        return layout.unpack(item, str) if item else None

    def route(self, user: Owner, app: App) -> Route:
        """A user's own credential that has gone is a failure: falling back would change who is calling."""
        own = self.own_credential(user, app)
        urn = own or app.shared_credential
        return Route(app.url, self._keyring.open(user, urn, app.url, lent=own is None) if urn else None)

    def connect(self, route: Route, seconds: float) -> AbstractContextManager[AppSession]:
        return self._apps.connect(route.url, route.secret, seconds)

    def recent_tools(self, route: Route) -> dict[str, AppTool]:
        listed_at, tools = self._lists.get(route, (0.0, {}))
        return tools if 0 <= self._clock() - listed_at < LIST_KEPT else {}

    def tools(self, route: Route, session: AppSession) -> dict[str, AppTool]:
        tools = {tool.name: tool for tool in session.tools()}
        with self._lock:
            if len(self._lists) >= LISTS_KEPT:
                self._lists.clear()
            self._lists[route] = (self._clock(), tools)
        return tools
