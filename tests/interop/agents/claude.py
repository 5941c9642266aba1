"""Claude Code with the plugin, and what a user does with it."""

import json
from typing import NamedTuple

import requests

from tests.docs.examples import ROOT, examples
from tests.served import eventually

TOOLS = "mcp__plugin_wakewhen_wakewhen"
LAMP = "<h1>Desk lamp</h1><p class=price>{}</p>"
CHEAP = {
    "conditions": [{"id": "cheap", "type": "selector_text", "selector": ".price", "op": "lt", "value": 100}],
    "intervalSeconds": 1,
    "ttlSeconds": 3600,
}


class Channel(NamedTuple):
    url: str
    conversation: str

    def post(self, text):
        requests.post(self.url, json=text, timeout=30).raise_for_status()


class Claude:
    def __init__(self, machine, model):
        """Install the plugin with the README's commands, and allow its tools as a user would when asked."""
        self.machine, self._model = machine, model
        (machine.home / ".claude").mkdir()
        (machine.home / ".claude/settings.json").write_text(json.dumps({"permissions": {"allow": [TOOLS]}}))
        (example,) = examples("README.md", "sh claude")
        machine.shell("\n".join(example.text.splitlines()[:-1]), ROOT)

    def tool(self, name, /, **arguments):
        return f"{TOOLS}__{name}", arguments

    def open(self, command="claude"):
        return self.machine.terminal(command, self._model)

    def close(self, terminal):
        eventually(lambda: "esc to interrupt" not in terminal.screen())
        terminal.close()

    def start_channel(self, terminal, name, **fields):
        eventually(lambda: "1 monitor" in terminal.screen(), 60)
        self._model.tool_calls.append(self.tool("channel_start", name=name, **fields))
        before = len(self._model.turns_with("postUrl"))
        terminal.enter(f"Start {name}")
        turn = eventually(lambda: self._model.turns_with("postUrl")[before:], 60)[0]
        eventually(lambda: "Noted." in terminal.screen())
        conversation = json.loads(turn.request["metadata"]["user_id"])["session_id"]
        return Channel(json.JSONDecoder().raw_decode(turn.news)[0]["postUrl"], conversation)
