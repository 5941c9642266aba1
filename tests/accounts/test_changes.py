"""Admins' changes: what they end, their dry runs, the mistakes that are refused, and their audit records."""

import pytest

from tests.app_server import AppServer
from wakewhen.model.times import iso
from wakewhen.storage.items import StoreUnavailable
from wakewhen.watches.managing.revocation import Revoker

MONITORS_ONLY = {"allow": ["tool.monitor"]}


@pytest.fixture
def app(world):
    with AppServer() as running:
        world.ok("PUT", "/v1/apps/tracker", {"url": running.url})
        yield running


def is_revoked(watch):
    waited = watch.peek()
    return (
        waited.get("reason") == "access revoked" and waited["events"][-1]["data"]["error"]["code"] == "access_revoked"
    )


@pytest.mark.parametrize("store", ["sqlite", "dynamo"])
@pytest.mark.parametrize(("layer", "others_end"), [("org", True), ("user/dev", False), ("app/ide", False)])
def test_losing_web_poll_by_policy_ends_page_watches_at_once(make_world, store, layer, others_end):
    world = make_world(store)
    dev = world.key("dev", app="ide")
    page, paused, monitor, other = (
        world.watch(key=dev),
        world.watch(key=dev),
        world.monitor("1", key=dev),
        world.watch(),
    )
    paused.do("pause")
    foretold = world.ok("PUT", f"/v1/policies/{layer}?dryRun=true", MONITORS_ONLY)["ends"]
    assert (is_revoked(page), world.ok("GET", "/v1/policies")["policies"]) == (False, [])

    world.ok("PUT", f"/v1/policies/{layer}", MONITORS_ONLY)
    assert [is_revoked(each) for each in (page, paused, monitor, other)] == [True, True, False, others_end]
    assert {each["ref"] for each in foretold} == {each.ref for each in (page, paused, other) if is_revoked(each)}
    assert "does not allow tool.web_poll" in foretold[0]["why"]


def test_removing_an_app_ends_the_monitors_that_used_it_at_once(world, app):
    user, other = world.monitor("tools.tracker.read()"), world.monitor("tools.web.get({url: '$PAGE'})")
    assert [each["ref"] for each in world.ok("DELETE", "/v1/apps/tracker?dryRun=true")["ends"]] == [user.ref]
    assert not is_revoked(user)
    world.ok("DELETE", "/v1/apps/tracker")
    assert (is_revoked(user), is_revoked(other)) == (True, False)


@pytest.mark.parametrize("change", [("PUT", "/v1/policies/org", {"allow": []}), ("DELETE", "/v1/apps/tracker")])
def test_the_sweep_finishes_what_a_failed_request_left(world, app, monkeypatch, change):
    def fail(*_):
        raise StoreUnavailable

    monitor = world.monitor("tools.tracker.read()")
    monkeypatch.setattr(Revoker, "begin", fail)
    world.ok(*change)
    assert not is_revoked(monitor)
    world.now += 60
    world.sweeper.sweep()
    assert (is_revoked(monitor), world.store.query("o#acme", "revoked#")) == (True, [])


def test_a_dry_run_names_what_replacing_would_drop(world, app):
    world.key("dev")
    world.ok("PUT", "/v1/policies/user/dev", {"allow": ["tool.monitor", "tool.tracker.read"]})
    (loss,) = world.ok("PUT", "/v1/policies/user/dev?dryRun=true", {"allow": ["tool.tracker.*"]})["losses"]
    assert loss.endswith("also allows tool.monitor.")

    credential = {"name": "team", "urlPrefix": app.url, "type": "bearer", "token": "some-token"}
    urn = world.ok("POST", "/v1/credentials", credential)["urn"]
    whole = {"url": app.url, "sharedCredential": "team", "readOnlyTools": ["write"]}
    world.ok("PUT", "/v1/apps/tracker", whole)
    assert world.ok("PUT", "/v1/apps/tracker?dryRun=true", whole)["losses"] == []
    first, second = world.ok("PUT", "/v1/apps/tracker?dryRun=true", {"url": app.url})["losses"]
    assert (urn in first, "write" in second) == (True, True)
    assert world.ok("GET", "/v1/apps")["apps"][0]["sharedCredential"] == urn


def test_a_dry_run_is_for_admins_and_a_misspelt_one_changes_nothing(world):
    world.refused(403, "PUT", "/v1/policies/org?dryRun=true", MONITORS_ONLY, key=world.key("dev"))
    for query in ("dryrun=true", "dry_run=true", "dryRun=yes", "dryRun=", "dryRun"):
        world.refused(400, "PUT", f"/v1/policies/org?{query}", MONITORS_ONLY)
    assert world.ok("GET", "/v1/policies")["policies"] == []


def test_a_name_in_the_wrong_case_is_refused_and_an_unknown_one_is_warned_of(world):
    world.key("bob", app="ide")
    assert "Did you mean bob?" in world.refused(400, "PUT", "/v1/policies/user/Bob", MONITORS_ONLY)["message"]
    assert "Did you mean ide?" in world.refused(400, "PUT", "/v1/policies/app/IDE", MONITORS_ONLY)["message"]
    assert "warnings" not in world.ok("PUT", "/v1/policies/user/bob", MONITORS_ONLY)
    assert "limits nobody" in world.ok("PUT", "/v1/policies/user/eve", MONITORS_ONLY)["warnings"][0]
    assert world.refused(400, "POST", "/v1/keys", {"user": "Eve"})["field"] == "user"


@pytest.mark.parametrize("entry", ["tool.web_poll, tool.monitor", "tool.web_poll,tool.monitor", "a b", " tool.monitor"])
def test_several_patterns_in_one_entry_are_refused(world, entry):
    assert world.refused(400, "PUT", "/v1/policies/org", {"allow": [entry]})["field"] == "allow[0]"
    assert world.refused(400, "POST", "/v1/keys", {"user": "dev", "tools": [entry]})["field"] == "tools[0]"


def test_a_pattern_that_allows_nothing_here_is_warned_of(world):
    idle, useful = ["tool.webpoll", "web_poll_start", "tool.tracker"], ["*", "tool.*", "tool.a.b", "tool.monitor", "t*"]
    warnings = world.ok("PUT", "/v1/policies/org", {"allow": idle + useful})["warnings"]
    assert [each.split()[0] for each in warnings] == idle


def test_audit_records_say_what_a_setting_became(world, app):
    world.ok("PUT", "/v1/policies/org", {"allow": ["tool.monitor", "tool.web.*"]})
    world.ok("PUT", "/v1/org", {"allowMonitorWrites": True})
    world.key("dev", allow=[])
    details = {each["action"]: each["detail"] for each in world.ok("GET", "/v1/audit")["records"]}
    assert details["policy.put"] == "allow: tool.monitor, tool.web.*"
    assert details["org.update"] == "allow_monitor_writes: true"
    assert details["key.create"] == "role: member; app: none; allow: none; tools: any"
    assert app.url.removesuffix("/mcp") in details["app.put"]


def test_the_audit_log_is_filtered_across_pages(world, monkeypatch):
    def actions(query):
        found, cursor = [], ""
        while cursor is not None:
            page = world.ok("GET", f"/v1/audit?limit=2&cursor={cursor}&{query}")
            found, cursor = found + [each["action"] for each in page["records"]], page["nextCursor"]
        return found

    monkeypatch.setattr("wakewhen.accounts.audit.FILTERED_READ", 3)
    dev = world.key("dev")
    world.now += 100.5
    middle, watch = iso(world.now), world.watch(key=dev)
    world.now += 100
    world.refused(403, "GET", "/v1/keys", key=dev)
    for method in ("PUT", "DELETE") * 3:
        world.ok(method, "/v1/policies/org", {"allow": ["*"]})
    assert actions("user=dev") == ["key.list", "watch.start"]
    assert actions("action=policy") == actions("action=pol*") == ["policy.delete", "policy.put"] * 3
    assert actions("outcome=denied") == ["key.list"]
    assert actions(f"target={watch.ref}") == actions(f"since={middle}&until={middle}") == ["watch.start"]
    assert actions(f"until={iso(world.now - 101)[:-1]}.999") == ["key.create", "org.create"]
    assert actions("until=0001-01-01") == actions("since=9999-12-31") == []
    assert world.refused(400, "GET", "/v1/audit?since=yesterday")["field"] == "since"


def test_removing_an_app_ends_a_watch_on_its_tool(world, app):
    body = world.page_body({"type": "json_path", "path": "$.n", "op": "changed"}, ttlSeconds=600)
    del body["url"]
    started = world.ok("POST", "/v1/watches", {**body, "tool": {"name": "tracker.read"}})
    world.ok("DELETE", "/v1/apps/tracker")
    assert world.ok("GET", f"/v1/watches/{started['ref']}")["reason"] == "access revoked"


def test_a_dry_run_does_not_show_an_admin_the_path_in_a_default_name(world):
    world.watch(key=world.key("dev"))
    (ended,) = world.ok("PUT", "/v1/policies/user/dev?dryRun=true", MONITORS_ONLY)["ends"]
    assert ended["name"] == "127.0.0.1"
