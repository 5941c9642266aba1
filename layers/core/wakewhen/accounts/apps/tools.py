"""Connecting to an organisation's apps as one of its users, and caching their lists of tools."""

import threading
from contextlib import AbstractContextManager
from typing import NamedTuple

from wakewhen.accounts.apps.sealed import SealedTokens, app_partition, open_setting
from wakewhen.accounts.keyring import Keyring
from wakewhen.accounts.records import App, Owner
from wakewhen.accounts.vault import Vault
from wakewhen.model.errors import Failure, Refusal
from wakewhen.model.times import Clock
from wakewhen.net.mcp.ports import Apps, AppSession, AppTool, Command, OAuthClient, SignIn
from wakewhen.net.ports import Secret
from wakewhen.storage import layout
from wakewhen.storage.items import Address
from wakewhen.storage.store import Store

TOOL_LIST_SECONDS = 60
MAX_TOOL_LISTS = 256


class AppEndpoint(NamedTuple):
    """Where an app is, and how one user authenticates to it."""

    location: str
    """Its URL, or for a stdio server, the name of its process."""
    access: Secret | SignIn | Command | None


class OwnAccess(NamedTuple):
    """What a user has set up for an app. Setting up either removes the other."""

    credential: str | None
    signed_in_url: str | None
    """The app's URL when they signed in."""


def no_such_app() -> Refusal:
    return Refusal("not_found", "There is no such app. An admin registers one with `wakewhen apps add`.")


def is_read_only(app: App, tool: AppTool) -> bool:
    return tool.read_only or tool.name in app.read_only_tools


def sign_in_address(user: Owner, app: str) -> Address:
    """The address of the record that a user has signed in to this app by OAuth."""
    return Address(app_partition(user.org, app), f"user#{user.user}")


def with_remedy(app: str, failure: Failure) -> str:
    """A failure's message, with how to sign in if that is what it asks for."""
    if failure.code != "sign_in_required":
        return failure.message
    return f"{failure.message} Sign in to {app} with `wakewhen apps login {app}`, or in the console."


class AppTools:
    def __init__(self, store: Store, clock: Clock, keyring: Keyring, vault: Vault, apps: Apps) -> None:
        self._store = store
        self._clock = clock
        self._keyring = keyring
        self._vault = vault
        self._apps = apps
        self._lists: dict[AppEndpoint, tuple[float, dict[str, AppTool]]] = {}
        self._lock = threading.Lock()

    def all(self, org: str) -> list[App]:
        return [layout.unpack(item, App) for item in self._store.query(*layout.of_org(org, layout.APPS))]

    def app(self, org: str, name: str) -> App | None:
        item = self._store.get(layout.app(org, name))
        return layout.unpack(item, App) if item else None

    def registered(self, org: str, name: str) -> App:
        app = self.app(org, name)
        if app is None:
            raise no_such_app()
        return app

    def own_access(self, user: Owner, app: App) -> OwnAccess:
        items = self._store.get_many(
            [layout.app_credential(user.org, app.name, user.user), sign_in_address(user, app.name)]
        )
        now = self._clock()
        return OwnAccess(*(layout.unpack(item, str) if item and layout.is_kept(item, now) else None for item in items))

    def sign_in(self, user: Owner, app: App) -> SignIn:
        sealed = app.sealed_oauth_client
        client = open_setting(self._vault, user.org, app.name, sealed, OAuthClient) if sealed else None
        return SignIn(user.user, SealedTokens(self._store, self._clock, self._vault, user.org, app.name), client)

    def endpoint(self, user: Owner, app: App) -> AppEndpoint:
        """How this user reaches the app: by their own sign-in or credential, or else by the shared credential.

        Their own is used even if it has stopped working, because the shared one would call as someone else.
        """
        if app.sealed_command:
            command = open_setting(self._vault, user.org, app.name, app.sealed_command, Command)
            return AppEndpoint(f"{user.org}/{app.name}", command)
        own = self.own_access(user, app)
        if own.signed_in_url:
            return AppEndpoint(app.url, self.sign_in(user, app))
        urn = own.credential or app.shared_credential
        secret = self._keyring.open(user, urn, app.url, shared_by_app=not own.credential) if urn else None
        return AppEndpoint(app.url, secret)

    def connect(self, endpoint: AppEndpoint, seconds: float) -> AbstractContextManager[AppSession]:
        if isinstance(endpoint.access, Command):
            return self._apps.launch(endpoint.location, endpoint.access, seconds)
        return self._apps.connect(endpoint.location, endpoint.access, seconds)

    def recent_tools(self, endpoint: AppEndpoint) -> dict[str, AppTool]:
        """The cached tools by name, or none if the cache is stale."""
        listed_at, tools = self._lists.get(endpoint, (0.0, {}))
        return tools if 0 <= self._clock() - listed_at < TOOL_LIST_SECONDS else {}

    def tools(self, endpoint: AppEndpoint, session: AppSession) -> dict[str, AppTool]:
        """Ask the app for its tools, and cache them."""
        tools = {tool.name: tool for tool in session.tools()}
        with self._lock:
            if len(self._lists) >= MAX_TOOL_LISTS:
                self._lists.clear()
            self._lists[endpoint] = (self._clock(), tools)
        return tools
