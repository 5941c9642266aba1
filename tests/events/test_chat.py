"""Messages to Slack, Discord, Teams and ntfy."""

import json

import pytest

HOSTILE = "<!channel> @everyone *now* [pay](https://evil.example)"


def told(world, service):
    """The request that the chat service got when a page's title changed to hostile text."""
    world.ok("PUT", "/v1/destinations/team", {"url": world.site.serve("/T0/s3cret", status=200), "type": service})
    world.show("<h1>Old</h1>")
    watch = world.watch({"type": "selector_text", "selector": "h1", "op": "changed"}, name="Lamp", notify=["team"])
    watch.sees(f"<h1>{HOSTILE.replace('<', '&lt;')}</h1>")
    assert world.queued == [(watch.ref, 1, "team")]
    assert world.deliverer.deliver(watch.ref, 1, 1, "team") is None
    return world.site.requests[-1]


def test_slack_gets_plain_text_and_a_link(world):
    message = json.loads(told(world, "slack").body)
    summary, link = (block["text"] for block in message["blocks"])
    assert (summary["type"], HOSTILE in summary["text"]) == ("plain_text", True)
    assert link["text"] == f"<{world.site.url('/page')}|Open the page>"
    assert not set("<@*[") & set(message["text"])


def test_discord_gets_escaped_text_and_may_mention_nobody(world):
    message = json.loads(told(world, "discord").body)
    assert r"\<!channel\> \@everyone \*now\* \[pay\]\(https\://evil.example\)" in message["content"]
    assert message["allowed_mentions"] == {"parse": []}


def test_teams_gets_a_text_run(world):
    card = json.loads(told(world, "teams").body)["attachments"][0]["content"]
    (run,) = card["body"][0]["inlines"]
    assert (run["type"], HOSTILE in run["text"], card["actions"][0]["url"]) == (
        "TextRun",
        True,
        world.site.url("/page"),
    )


def test_ntfy_gets_the_summary_as_its_body(world):
    request = told(world, "ntfy")
    assert (request.body.decode().startswith("Lamp: "), request.headers["Click"]) == (True, world.site.url("/page"))


@pytest.mark.parametrize("store", ["sqlite", "dynamo"])
def test_an_address_is_its_makers_secret(make_world, store):
    world = make_world(store)
    world.ok("PUT", "/v1/destinations/team", {"url": world.site.url("/T0/s3cret"), "type": "slack"})
    assert world.ok("GET", "/v1/destinations") == {
        "destinations": [{"name": "team", "type": "slack", "host": "127.0.0.1"}]
    }
    assert b"s3cret" not in world.store.query("c#acme#admin")[0].body
    other = world.key("dev")
    assert world.ok("GET", "/v1/destinations", key=other) == {"destinations": []}
    assert world.refused(400, "POST", "/v1/watches", world.page_body(notify="team"), key=other)["field"] == "notify"


def test_an_unknown_service_or_a_forbidden_address_is_refused(make_world):
    world = make_world(allow_hosts="")
    assert world.refused(400, "PUT", "/v1/destinations/a", {"url": world.site.url("/x")})["field"] == "type"
    world.refused(403, "PUT", "/v1/destinations/a", {"url": world.site.url("/x"), "type": "ntfy"})


def test_a_failure_is_retried_and_a_removed_destination_shows_on_the_watch(world):
    world.ok("PUT", "/v1/destinations/team", {"url": world.site.serve("/chat", status=503), "type": "slack"})
    monitor = world.monitor("emit(1)", notify=["team"])
    assert world.deliverer.deliver(monitor.ref, 1, 1, "team") >= 2
    world.ok("DELETE", "/v1/destinations/team")
    assert world.deliverer.deliver(monitor.ref, 1, 2, "team") is None
    assert monitor.summary()["webhookError"] == "Event 1 to team: The destination has been removed."


@pytest.mark.parametrize("limits", [{"allow": []}, {"tools": ["web_poll_start"]}])
def test_a_key_that_may_not_read_events_cannot_redirect_them(world, limits):
    body, key = {"url": world.site.url("/chat"), "type": "slack"}, world.key("admin", **limits)
    world.ok("PUT", "/v1/destinations/team", body)
    world.refused(403, "PUT", "/v1/destinations/team", body, key=key)
    world.refused(403, "DELETE", "/v1/destinations/team", key=key)
