"""Builds the implementation of each kind of source."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeAlias

from wakewhen.accounts.keyring import Keyring
from wakewhen.accounts.vault import Vault
from wakewhen.model.settings import Settings
from wakewhen.model.times import Clock
from wakewhen.net.mcp.ports import Apps
from wakewhen.net.ports import Web
from wakewhen.sandbox.ports import Sandbox
from wakewhen.sources.rendered.source import RenderablePages
from wakewhen.sources.source import Source
from wakewhen.sources.spec import ChannelSource, GraphQLSource, PageSource, ScriptSource, SourceSpec, ToolSource
from wakewhen.storage.store import Store

Sources: TypeAlias = Callable[[SourceSpec], Source[Any]]
"""Returns the implementation for a watch's source."""


def build_sources(
    store: Store, clock: Clock, settings: Settings, *, web: Web, sandbox: Sandbox, apps: Apps, vault: Vault
) -> Sources:
    keyring = Keyring(store, vault)
    pages = RenderablePages(web, keyring, sandbox, settings.browser)

    @cache
    def others() -> dict[type[SourceSpec], Source[Any]]:
        """These are imported on first use, so that a page's check does not load them."""
        from wakewhen.sources.channel import Channels
        from wakewhen.sources.graphql import Queries
        from wakewhen.sources.pacing import Pacer
        from wakewhen.sources.script import Scripts
        from wakewhen.sources.tool import Tools
        from wakewhen.sources.tool_calls import build_gateway

        gateway = build_gateway(store, clock, settings, web=web, sandbox=sandbox, apps=apps, vault=vault)
        pacer = Pacer(store, clock)
        return {
            GraphQLSource: Queries(web, keyring),
            ToolSource: Tools(sandbox, gateway, pacer),
            ChannelSource: Channels(),
            ScriptSource: Scripts(sandbox, gateway, pacer, clock),
        }

    return lambda spec: pages if isinstance(spec, PageSource) else others()[type(spec)]
