"""Seeing and changing watches from the command line: preview, show, history, edit and apply."""

import json
import shlex
from pathlib import Path

import pytest

from wakewhen.client import Client

CHEAP = {"type": "selector_text", "selector": ".price", "op": "lt", "value": 100}


@pytest.fixture
def user(client, request, monkeypatch):
    """A user with no watches, whom the command acts as."""
    monkeypatch.setenv("WAKEWHEN_API_KEY", client.create_key(request.node.originalname)["key"])
    with Client() as connected:
        yield connected


@pytest.fixture
def url(site):
    return site.serve("/lamp", "<h1>Lamp</h1><p class=price>$129.00</p>")


@pytest.fixture
def apply(user, run):
    def actions(watches, *flags, code=0):
        Path("watches.json").write_text(json.dumps(watches))
        done = run("apply", "watches.json", "--json", *flags, code=code).values
        return [(each["name"], each["action"], *each.get("fields", ())) for each in done if "name" in each]

    return actions


@pytest.mark.parametrize("flags", [(), ("--find", "129.00")])
def test_a_suggestion_can_be_pasted(user, url, run, flags):
    shown = run("preview", url, *flags).stdout
    pasted = shlex.split(next(line for line in shown.splitlines() if "--condition" in line))
    assert "129" in str(run("start", url, *pasted, "--json").value["firstCheck"]["conditions"][0]["value"])


def test_a_threshold_is_seen_and_corrected_by_name(user, url, site, run):
    run("start", url, "--selector", ".price", "--below", 90, "--every", "1h", "--name", "a/b", "--note", "Buy")
    site.serve("/lamp", "<h1>Lamp</h1><p class=price>$99.00</p>")
    run("check", "a/b")
    assert ".price is 99, not below 90" in run("show", "a/b").stdout
    assert [line.split()[1] for line in run("history", "a/b").stdout.splitlines()[1:]] == ["129", "99"]
    run("edit", "a/b", "--reset", "note")
    assert "cannot be edited" in run("edit", "a/b", site.url("/other"), code=1).stderr
    assert "It fired." in run("edit", "a/b", "--selector", ".price", "--below", 100).stdout
    shown = run("wait", "a/b").stdout
    assert ("summary: a/b" in shown, "Buy" in shown) == (True, False)
    assert "a/b" in run("list", "--status", "fired", "--search", "lamp").stdout


def test_an_interval_longer_than_the_life_names_both_flags(user, url, run):
    said = run("start", url, "--every", "2d", code=1).stderr
    assert ("--every" in said, "raise --for" in said) == (True, True)


def test_apply_starts_edits_renews_replaces_and_prunes(user, url, site, apply):
    lamp = {"name": "lamp", "url": url, "conditions": [CHEAP], "intervalSeconds": 3600, "note": "Buy"}
    builds = {"name": "builds", "script": "state.n = 1", "interval": 3600}
    assert apply([lamp, builds], "--dry-run") == apply([lamp, builds]) == [("lamp", "start"), ("builds", "start")]
    assert apply([lamp, builds]) == [("lamp", "keep"), ("builds", "keep")]
    ref = user.ref("lamp")

    user.renew("builds", 7200)
    lamp = {**lamp, "conditions": [{**CHEAP, "value": 110}], "note": None}
    expected = [("lamp", "edit", "note", "conditions"), ("builds", "renew")]
    assert apply([lamp, builds], "--dry-run") == apply([lamp, builds]) == expected
    assert (apply([lamp, builds]), user.ref("lamp")) == ([("lamp", "keep"), ("builds", "keep")], ref)

    moved = {**lamp, "url": site.serve("/new", "<p class=price>$200</p>")}
    assert apply([moved], "--prune") == [("builds", "stop"), ("lamp", "replace")]
    assert [user.get(name)["status"] for name in (ref, "lamp", "builds")] == ["cancelled", "active", "cancelled"]


def test_apply_finds_no_difference_in_defaults_spellings_or_secrets(user, url, apply):
    user.create_credential({"name": "shop", "urlPrefix": url, "type": "bearer", "token": "a-token"})
    conditions = [{"type": "selector_text", "selector": "h1", "op": "equals", "value": "Desk", "not": False}]
    lamp = {"name": "lamp", "url": f"{url}?token=secret-one", "conditions": conditions, "mode": "any"}
    lamp |= {"credentialsNodeUrn": "shop", "ignore": [{"selector": "nav"}], "headers": {"Accept-Language": "de"}}
    assert apply([lamp]) + apply([lamp]) == [("lamp", "start"), ("lamp", "keep")]
    assert apply([{**lamp, "url": f"{url}?token=secret-two"}]) == [("lamp", "replace")]


def test_a_mistake_in_the_file_changes_nothing_and_a_refusal_stops_no_other(user, url, apply, run):
    lamp = {"name": "lamp", "url": url}
    for watches in ([lamp, lamp], [lamp, {"url": url}], [lamp, {**lamp, "name": "b", "evry": 1}], lamp, [lamp, 1]):
        assert apply(watches, code=1) == []
    broken = {"name": "broken", "script": "("}
    assert apply([broken, lamp], code=1) == [("broken", "refused"), ("lamp", "start")]
    assert run("apply", "watches.json", "--dry-run").stdout.splitlines()[0] == "would start broken"


def test_a_destination_is_stored_named_and_deleted(user, url, site, run):
    run("destinations", "add", "team", "--type", "slack", stdin=site.url("/hooks/private") + "\n")
    listed = run("destinations").stdout
    assert ("team" in listed, "private" in listed) == (True, False)
    started = run("start", url, "--notify", "team", "--json").value
    assert user.get(started)["definition"]["notify"] == ["team"]
    run("destinations", "delete", "team")
