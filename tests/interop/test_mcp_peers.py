"""The MCP server against the official TypeScript client and conformance suite. `make test-interop` runs these."""

import http.client
import json
import subprocess
from pathlib import Path

import pytest

from wakewhen.accounts.policy import TOOLS

HERE = Path(__file__).parent


@pytest.mark.parametrize(("mode", "version"), [("legacy", "2025-11-25"), ("auto", "2026-07-28")])
def test_the_typescript_client_starts_waits_for_and_cancels_both_kinds(served, site, mode, version):
    command = ["node", HERE / "session.js", site.serve("/page", "<p>Doors open</p>"), mode]
    run = subprocess.run(command, env=served.env, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr[-2000:]
    assert json.loads(run.stdout) == {
        "version": version,
        "tools": len(TOOLS),
        "page": "Doors open",
        "monitor": "hello",
        "ended": ["cancelled", "cancelled"],
    }


# The suite's other scenarios need tools, prompts and resources of its own naming, or capabilities not offered here.
@pytest.mark.parametrize(
    "scenario", ["server-initialize", "ping", "tools-list", "server-sse-multiple-streams", "dns-rebinding-protection"]
)
def test_a_conformance_scenario_passes(served, site, scenario, tmp_path):
    def add_the_key(exchange):
        """The suite cannot send one."""
        service = http.client.HTTPConnection("127.0.0.1", served.port)
        service.request(
            exchange.command, "/mcp", exchange.body, {**exchange.headers, "Authorization": f"Bearer {served.key}"}
        )
        reply = service.getresponse()
        exchange.reply(reply.read(), reply.status, reply.headers["Content-Type"])

    command = [HERE / "node_modules/.bin/conformance", "server", "--url", site.handle("/mcp", add_the_key)]
    run = subprocess.run([*command, "--scenario", scenario], cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout[-3000:]
    assert " 0 failed" in run.stdout
