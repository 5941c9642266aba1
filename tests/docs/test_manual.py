"""The manual's other examples, and its links."""

import asyncio
import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

from tests.docs.examples import ROOT, examples
from tests.served import Served, eventually

LAMP = "<h1>Desk lamp</h1><p class=price>$89.90</p><p>In stock</p>"
PAGES = ["README.md", "CONTRIBUTING.md", *sorted(f"docs/{page.name}" for page in (ROOT / "docs").glob("*.md"))]


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with Served(tmp_path_factory.mktemp("served")) as served:
        served.env["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{served.env['PATH']}"
        yield served


def shell(served, script, **variables):
    run = subprocess.run(["bash", "-ec", script], env={**served.env, **variables}, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    return run.stdout


@pytest.mark.parametrize("page", ["access", "monitors"])
def test_the_admin_requests_succeed(served, site, page):
    for example in examples(f"docs/{page}.md", "sh"):
        assert "error" not in json.loads(shell(served, example.on(site)))


def test_the_first_watch_gives_the_event_that_is_shown(served, site):
    site.serve("/shop.example/lamp", LAMP)
    (start, edit), (shown,) = examples("docs/watches.md"), examples("docs/events.md", "json event")
    started = json.loads(shell(served, start.on(site)))
    lines, many, inbox = [
        shell(served, example.text, MONITOR=started["monitor"]) for example in examples("docs/events.md", "sh")
    ]
    (event,), expected = json.loads(many)["events"], json.loads(shown.on(site))
    assert {**event, **{name: expected[name] for name in ("id", "jobId", "time", "name", "summary")}} == expected
    assert event["summary"].removeprefix(event["name"]) == expected["summary"].removeprefix(expected["name"])
    assert event in json.loads(inbox)["events"]
    assert lines == f"1 {event['name']}: {json.dumps(expected['data'], separators=(',', ':'))}\nnext 1\n"

    site.serve("/shop.example/lamp", LAMP.replace("89.90", "105"))
    ref = json.loads(shell(served, start.on(site)))["ref"]
    assert json.loads(shell(served, edit.text, REF=ref))["fired"]


def test_the_sample_conditions_read_a_page(world):
    (example,) = examples("docs/conditions.md")
    world.show(f"<main>{LAMP}</main>")
    report = world.watch(*json.loads(example.text)).first
    assert [(each["id"], each["holds"]) for each in report["conditions"]] == [
        ("cheap", True),
        ("restock", True),
        ("terms", False),
    ]


def test_the_webhook_receiver_verifies_a_delivery(served, site):
    (example,), names = examples("docs/events.md", "python"), {}
    exec(example.text, names)
    body = {"name": "m", "script": "emit(1)", "webhook": {"url": site.serve("/hook")}}
    monitor = served.call("POST", "/v1/monitors", body).json()
    delivery = eventually(lambda: site.requests)[0]
    assert names["receive"](monitor["webhookSecret"], delivery.body, dict(delivery.headers))[0] == f"{monitor['ref']}:1"


def test_the_command_that_agents_are_set_up_with_serves_the_tools(served):
    lines = [
        line
        for page in ("README.md", "docs/agents.md")
        for e in examples(page, "sh setup")
        for line in e.text.splitlines()
    ]
    cursor = json.loads(examples("docs/agents.md", "json setup")[0].text)["mcpServers"]["wakewhen"]
    assert {tuple(shlex.split(line.partition(" -- ")[2])) for line in lines} == {(cursor["command"], *cursor["args"])}

    async def tools():
        async with Client(StdioServerParameters(**cursor, env=served.env)) as client:
            return (await client.list_tools()).tools

    assert len(asyncio.run(tools())) == 13


def test_the_readmes_commands_wake(served, site):
    site.serve("/shop.example/lamp", LAMP)
    for example in examples("README.md", "sh"):
        assert "89.9" in shell(served, example.on(site))


@pytest.mark.parametrize("page", PAGES)
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", (ROOT / page).read_text()):
        target = (ROOT / page).parent / path if path else ROOT / page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings], anchor


def test_the_readmes_install_ships_every_file_and_works_outside_the_checkout(served, site, tmp_path):
    (example,) = examples("README.md", "sh install")
    # The dependencies are left to the environment that runs the tests.
    install = [ROOT / ".tools/uv/bin/uv", *shlex.split(example.text), "-q", "--no-deps", "--python", sys.executable]
    subprocess.run([*install, "--target", tmp_path], cwd=ROOT, check=True)

    def files(package):
        return {file.relative_to(package) for file in package.rglob("*.*") if file.suffix != ".pyc"}

    assert files(tmp_path / "wakewhen") == files(ROOT / "layers/core/wakewhen")
    watch = f"cd {tmp_path} && python -m wakewhen watch {site.serve('/lamp', LAMP)} --text 'in stock'"
    assert "89.9" in shell(served, watch)
