"""Every example on the pages about the command and the Python client runs as it is written."""

import json
import os
import re
import shlex
import subprocess
import sys
from itertools import groupby
from pathlib import Path

import pytest

from tests.served import Served
from wakewhen.cli import main
from wakewhen.client import Client

DOCS = Path(__file__).parents[2] / "docs"
PRODUCT = {"@type": "Product", "offers": {"price": "89.90", "availability": "https://schema.org/InStock"}}
PAGES = {
    "/lamp": (
        f'<script type="application/ld+json">{json.dumps(PRODUCT)}</script><h1>Desk lamp</h1>'
        '<p class="price">€89.90</p><p>In stock, and on its way to you within a day</p><button id="buy">Buy</button>',
        "text/html; charset=utf-8",
    ),
    "/terms": ('<main><p>No refunds.</p><p class="updated">Today</p></main>', "text/html"),
    "/feed.xml": ("<rss><channel><item><guid>1</guid><title>A lamp</title></item></channel></rss>", "text/xml"),
    "/status.json": ('{"components": [{"status": "operational"}]}', "application/json"),
}


@pytest.fixture
def examples(site):
    for path, (body, media_type) in PAGES.items():
        site.serve(path, body, type=media_type)

    def blocks(page):
        text = (DOCS / page).read_text().replace("https://shop.example", site.url(""))
        return re.findall(r"^```(\w*)\n(.*?)^```", text, re.MULTILINE | re.DOTALL)

    return blocks


def test_the_commands_examples_run(examples, tmp_path, run, monkeypatch):
    blocks = examples("cli.md")
    for language, text in blocks:
        if language != "sh":
            Path(text.split()[1]).write_text(text)
    agent = tmp_path / "claude"
    agent.write_text("#!/bin/sh\ncat > prompt.txt\n")
    agent.chmod(0o700)
    lines = [line for language, text in blocks if language == "sh" for line in text.splitlines()]
    shown = ""
    with Served(tmp_path) as served:
        path = os.pathsep.join([str(tmp_path), str(Path(sys.executable).parent), os.defpath])
        for name, value in {**served.env, "PATH": path, "SHOP_TOKEN": "a-token"}.items():
            monkeypatch.setenv(name, value)
        # Only what needs a shell, or a process of its own, is given one: that is most of the time taken.
        for needs_shell, group in groupby(lines, lambda line: bool(re.search(r"[$<>|]|^(?!wakewhen (?!watch))", line))):
            if needs_shell:
                shown += subprocess.check_output(["sh", "-e", "-c", "\n".join(group)], text=True)
            else:
                shown += "".join(run(*shlex.split(line)[1:]).stdout for line in group)
    assert not re.search(r"^(Warning|The check failed|warning)|  unknown  ", shown, re.MULTILINE)
    assert 'emit: {"was":"€120.00","now":"€89.90"}' in shown
    assert "<untrusted-" in Path("prompt.txt").read_text()


def test_the_clients_examples_run(examples, client, capsys):
    exec("".join(text for _, text in examples("python.md")), {})
    shown = capsys.readouterr().out
    assert "'matched': [{'id': 'cheap', 'value': 89.9" in shown
    assert "400 invalid_request conditions" in shown
    assert "greeter cancelled" in shown


def test_the_pages_name_every_command_and_method():
    assert [
        name for name in main.commands if not re.search(f"(`|wakewhen ){name}", (DOCS / "cli.md").read_text())
    ] == []
    assert [
        name for name in dir(Client) if name[0] != "_" and f"`{name}`" not in (DOCS / "python.md").read_text()
    ] == []
