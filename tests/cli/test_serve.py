"""The commands that run a service of their own: serve, watch and the demo."""

import json
import os
import pty
import re
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from tests.served import KEY
from wakewhen.platforms.local.profile import load_profile

DEMO = Path(__file__).parents[2] / "examples" / "demo.py"


def test_the_printed_examples_work_when_pasted(spawn, site, run, folder, monkeypatch):
    monkeypatch.setenv("WAKEWHEN_ALLOW_HOSTS", "127.0.0.1")
    serving = spawn("serve", "--port", 0)
    banner = os.read(serving.stdout.fileno(), 10_000).decode()
    url = site.serve("/", "<h1>Example Domain</h1>")
    examples = [line.replace("https://example.com", url) for line in banner.splitlines() if "--wait" in line]
    assert len(examples) == 2
    for example in examples:
        shown = subprocess.run(
            example, shell=True, env={"PATH": os.defpath}, capture_output=True, text=True, check=True
        )
        assert re.search(r"fired \(m-\w+:1\)", shown.stdout)

    assert "already serving" in spawn("serve", "--port", 0).communicate()[1]
    assert run("serve", "--stop", "--json").value == {"stopped": True}
    assert load_profile(folder, "local").key not in banner + "".join(serving.communicate())
    assert serving.returncode == 0
    assert run("serve", "--stop", "--json").value == {"stopped": False}


@pytest.mark.parametrize(("key", "signs_in"), [("", True), (KEY, False)])
def test_a_terminal_gets_the_sign_in_link_unless_the_key_was_given(spawn, monkeypatch, key, signs_in):
    monkeypatch.setenv("WAKEWHEN_API_KEY", key)
    ours, theirs = pty.openpty()
    with open(ours) as screen, open(theirs, "w") as terminal:
        spawn("serve", "--port", 0, "--json", stdout=terminal)
        assert ("#code=wkc_" in json.loads(screen.readline())["console"]) is signs_in


def test_serve_says_why_it_cannot_start(spawn, site, tmp_path):
    (tmp_path / "newer").mkdir()
    with closing(sqlite3.connect(tmp_path / "newer" / "wakewhen.db")) as database:
        database.execute("PRAGMA user_version = 99")
    troubles = {
        "Choose another with --port": {},
        "Upgrade wakewhen": {"WAKEWHEN_DATA_DIR": str(tmp_path / "newer")},
        "WAKEWHEN_MAX_WATCHES must be a whole number": {"WAKEWHEN_MAX_WATCHES": "many"},
        "no scheme, port or wildcard": {"WAKEWHEN_ALLOW_HOSTS": "http://wiki"},
    }
    tries = {said: spawn("serve", "--port", site.port, env=os.environ | more) for said, more in troubles.items()}
    for said, process in tries.items():
        assert re.fullmatch(f"Error: .*{said}.*\n", process.communicate()[1])
        assert process.returncode == 1


def test_watch_needs_no_service_and_leaves_nothing(spawn, site, folder, tmp_path, monkeypatch):
    (tmp_path / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "temporary"))
    site.serve("/", "<p>Sold out</p>")
    firing, ended = (
        spawn("watch", site.url(host="localhost"), "--text", text, "--every", "1s", "--json")
        for text in ("In stock", "Never")
    )
    for process in (firing, ended):
        assert next(line for line in process.stderr if "text_contains" in line).split()[1:] == ["no", "false"]
    site.serve("/", "<p>In stock</p>")
    ended.terminate()
    assert json.loads(firing.communicate()[0])["data"]["excerpt"] == "In stock"
    assert (firing.returncode, ended.wait()) == (0, 130)
    assert not folder.exists()
    assert not any((tmp_path / "temporary").iterdir())


def test_the_demo_wakes_for_the_price_that_matters():
    shown = subprocess.run([sys.executable, DEMO], capture_output=True, text=True, check=True).stdout
    assert '"matched":[{"id":"cheap","value":89.9,' in shown
