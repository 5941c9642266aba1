"""Builds the implementation of each kind of source."""

from collections.abc import Mapping
from typing import Any, TypeAlias

from wakewhen.accounts.vault import Vault
from wakewhen.model.settings import Settings
from wakewhen.model.times import Clock
from wakewhen.net.mcp.ports import Apps
from wakewhen.net.ports import Web
from wakewhen.sandbox.ports import Sandbox
from wakewhen.sources.channel import Channels
from wakewhen.sources.graphql import Queries
from wakewhen.sources.pacing import Pacer
from wakewhen.sources.rendered.source import RenderablePages
from wakewhen.sources.script import Scripts
from wakewhen.sources.source import Source
from wakewhen.sources.spec import ChannelSource, GraphQLSource, PageSource, ScriptSource, SourceSpec, ToolSource
from wakewhen.sources.tool import Tools
from wakewhen.sources.tool_calls import build_gateway
from wakewhen.storage.store import Store

Sources: TypeAlias = Mapping[type[SourceSpec], Source[Any]]


def build_sources(
    store: Store, clock: Clock, settings: Settings, *, web: Web, sandbox: Sandbox, apps: Apps, vault: Vault
) -> Sources:
    gateway = build_gateway(store, clock, settings, web=web, sandbox=sandbox, apps=apps, vault=vault)
    pacer = Pacer(store, clock)
    return {
        PageSource: RenderablePages(web, gateway.keyring, sandbox, settings.browser),
        GraphQLSource: Queries(web, gateway.keyring),
        ToolSource: Tools(sandbox, gateway, pacer),
        ChannelSource: Channels(),
        ScriptSource: Scripts(sandbox, gateway, pacer, clock),
    }
