"""Builds the implementation of each kind of source."""

from collections.abc import Mapping
from typing import Any, TypeAlias

from wakewhen.accounts.app_tools import AppTools
from wakewhen.accounts.audit import Audit
from wakewhen.accounts.callers import Callers
from wakewhen.accounts.keyring import Keyring
from wakewhen.accounts.vault import Vault
from wakewhen.model.settings import Settings
from wakewhen.model.times import Clock
from wakewhen.net.ports import Apps, Web
from wakewhen.sandbox.ports import Sandbox
from wakewhen.sources.pacing import Pacer
from wakewhen.sources.page import Pages
from wakewhen.sources.script import Scripts
from wakewhen.sources.source import Source
from wakewhen.sources.spec import PageSource, ScriptSource, SourceSpec
from wakewhen.sources.tool_calls import ToolGateway
from wakewhen.storage.store import Store

Sources: TypeAlias = Mapping[type[SourceSpec], Source[Any]]


def build_sources(
    store: Store, clock: Clock, settings: Settings, *, web: Web, sandbox: Sandbox, apps: Apps, vault: Vault
) -> Sources:
    keyring, audit = Keyring(store, vault), Audit(store, clock, settings)
    app_tools = AppTools(store, clock, keyring, apps)
    gateway = ToolGateway(store, clock, sandbox, web, app_tools, keyring, Callers(store), audit, settings)
    return {PageSource: Pages(web, keyring), ScriptSource: Scripts(sandbox, gateway, Pacer(store, clock), clock)}
