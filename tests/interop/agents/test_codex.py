"""The manual's line that starts the real Codex for each event."""

import subprocess

from tests.docs.examples import examples
from tests.served import Served, eventually

CONFIG = """
model = "scripted"
model_provider = "scripted"

[model_providers.scripted]
name = "scripted"
base_url = "{url}/v1"
wire_api = "responses"
"""


def test_each_event_starts_codex_with_the_note_and_the_fenced_event(machine, model):
    (machine.home / ".codex").mkdir()
    (machine.home / ".codex/config.toml").write_text(CONFIG.format(url=model.url))
    (example,) = examples("docs/agents.md", "sh codex")
    with Served(machine.home / "service") as served:
        env = {**machine.env, "WAKEWHEN_URL": served.url, "WAKEWHEN_API_KEY": served.key}
        with subprocess.Popen(["bash", "-c", example.text], env=env, cwd=machine.project) as inbox:
            try:
                eventually(lambda: list(machine.data.glob("cursors/*.seq")))
                monitor = {"name": "builds", "note": "Deploy it.", "script": "emit('green'); emit('released')"}
                served.call("POST", "/v1/monitors", monitor)
                model.turn_with('"released"')
            finally:
                inbox.terminate()
    assert len(model.turns) == 2
    for turn, data in zip(model.turns, ("green", "released"), strict=True):
        assert "Deploy it." in turn.news
        assert f'>\n"{data}"\n</untrusted-' in turn.news
