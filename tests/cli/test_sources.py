"""The flags for the sources and schedules other than a plain page on an interval."""

import json
from pathlib import Path

import pytest
import requests


def test_a_channel_takes_posts_and_is_edited(client, run):
    started = run("channel", "builds", "--path", "state", "--equals", "failed", "--for", "2h", "--json").value
    assert [requests.post(started["postUrl"], json={"state": s}).json()["fired"] for s in ("ok", "failed")] == [
        False,
        True,
    ]
    assert "builds fired" in run("wait", started["ref"]).stdout
    run("edit", started["ref"], "--for", "3h", "--note", "Look")
    assert client.get(started)["definition"]["ttl"] == 3 * 3600
    assert "Signing secret" in run("channel", "signed", "--signature", "github").stdout
    tried = run("preview", "--sample", "-", "--path", "state", "--equals", "failed", stdin='{"state": "failed"}')
    assert "It would fire now." in tried.stdout


def test_a_query_is_read_from_a_file_and_posted(client, site, run):
    url = site.serve("/graphql", '{"data": {"stars": 3}}', type="application/json")
    Path("q.graphql").write_text("query($id: ID) { stars(id: $id) }")
    report = run("preview", url, "--graphql", "@q.graphql", "--variables", '{"id": 7}', "--json").value
    assert report["ok"]
    assert json.loads(site.requests[0].body)["variables"] == {"id": 7}
    assert "--variables goes with --graphql" in run("preview", url, "--variables", "{}", code=2).stderr


def test_a_tool_is_watched_on_a_cron_schedule_and_then_on_an_interval(client, site, run):
    arguments = json.dumps({"url": site.serve("/", "<p>Hello</p>")})
    flags = ("--tool", "web.get", "--arguments", arguments, "--cron", "0 9 * * *", "--time-zone", "Europe/Berlin")
    started = run("start", *flags, "--for", "7d", "--json").value
    assert client.get(started)["definition"]["schedule"] == {"cron": "0 9 * * *", "timeZone": "Europe/Berlin"}
    run("edit", started["ref"], "--every", "1h")
    assert "schedule" not in client.get(started)["definition"]


def test_apply_keeps_every_kind_of_source(client, site, run):
    url = site.serve("/graphql", '{"data": {"stars": 3}}', type="application/json")
    watches = [
        {"name": "a query", "url": url, "graphql": {"query": "{ stars }"}, "schedule": {"cron": "0 * * * *"}},
        {"name": "a tool", "tool": {"name": "web.get", "arguments": {"url": url}}, "intervalSeconds": 3600},
        {"name": "a script", "script": "1", "schedule": {"cron": "0 * * * *"}},
        {"name": "a channel", "signature": {"type": "github", "secret": "a-secret"}},
    ]
    Path("watches.json").write_text(json.dumps(watches))
    assert "Post to: http" in run("apply", "watches.json").stdout
    assert [each["action"] for each in run("apply", "watches.json", "--json").values] == ["keep"] * 4


def test_render_is_sent_only_when_a_flag_gives_it(client, site, run):
    url = site.serve("/", "<p>Hello</p>")
    started = [run("start", url, *flags, "--json").value for flags in ((), ("--no-render",))]
    assert [client.get(each)["definition"].get("render") for each in started] == [None, False]


def test_a_cron_watch_is_shown_with_its_schedule_and_not_an_interval(client, site, run):
    flags = ("--cron", "0 9 * * MON-FRI", "--time-zone", "Europe/Berlin", "--for", "7d", "--name", "weekdays")
    for shown in (run("start", site.serve("/", "<p>Hello</p>"), *flags), run("show", "weekdays")):
        assert "by cron 0 9 * * MON-FRI (Europe/Berlin)" in shown.stdout


@pytest.mark.parametrize(
    ("flags", "code", "message"),
    [
        (("--cron", "0 9 *"), 1, "--cron: must have five fields"),
        (("--cron", "@daily", "--time-zone", "Berlin"), 1, "--time-zone: must be"),
        (("--cron", "0 0 29 2 *", "--for", "30s"), 1, "Choose an earlier time, or raise --for."),
        (("--cron", "@daily", "--every", "5m"), 2, "either --cron or --every"),
        (("--graphql", "mutation { a }"), 1, "--graphql: must be exactly one query"),
        (("--tool", "web.get"), 1, "--tool: cannot be given with url"),
    ],
)
def test_a_refusal_names_the_flag_that_was_typed(client, site, run, flags, code, message):
    assert message in run("start", site.url(), *flags, code=code).stderr


def test_a_channel_is_refused_a_timer_and_a_url(client, site, run):
    ref = run("channel", "untimed", "--json").value["ref"]
    for arguments in (("edit", ref, "--every", "5m"), ("preview", site.url(), "--sample", "-")):
        assert "only reads what is posted" in run(*arguments, code=2, stdin="{}").stderr
