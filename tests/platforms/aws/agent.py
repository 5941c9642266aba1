"""What an agent does with the official MCP client."""

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client


async def use_every_kind_of_watch(url, page_in_stock, mode="auto", **http):
    async with (
        httpx2.AsyncClient(timeout=60, trust_env=False, **http) as connection,
        Client(streamable_http_client(url, http_client=connection), mode=mode) as client,
    ):

        async def call(tool, **arguments):
            result = await client.call_tool(tool, arguments)
            assert not result.is_error, result.content
            return result.structured_content

        assert {"web_poll_start", "monitor_start"} <= {tool.name for tool in (await client.list_tools()).tools}

        conditions = [{"id": "stock", "type": "text_contains", "value": "In stock"}]
        page = await call(
            "web_poll_start", url=page_in_stock, conditions=conditions, intervalSeconds=60, ttlSeconds=600
        )
        assert page["url"].endswith(f"/prod/m/{page['monitor']}")
        woken = await call("web_poll_wait", monitor=page["monitor"])
        assert ([event["kind"] for event in woken["events"]], woken["reason"]) == (["poll.triggered"], "fired")

        monitor = await call("monitor_start", name="quiet", script="state.seen = true")
        assert (await call("monitor_wait", monitor=monitor["monitor"], timeout=1))["events"] == []
        assert (await call("monitor_stop", monitor=monitor["monitor"]))["status"] == "cancelled"
