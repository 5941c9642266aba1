"""Keys, the policy chain, what members see of each other, and the audit log."""

import pytest

from wakewhen.model.limits import DAY


@pytest.mark.parametrize(
    ("path", "layer"), [("org", "organisation"), ("user/dev", "user"), ("app/ide", "client app"), (None, "key")]
)
def test_any_layer_can_deny_and_is_named(world, path, layer):
    key = world.key("dev", app="ide", allow=["tool.*"] if path else ["tool.monitor"])
    if path:
        world.ok("PUT", f"/v1/policies/{path}", {"allow": ["tool.monitor", "run.execute"]})
    error = world.refused(403, "POST", "/v1/watches", world.page_body(), key=key)
    assert error["code"] == "ACTIVATION_DENIED"
    assert f"The {layer} policy does not allow tool.web_poll" in error["message"]
    world.refused(403, "POST", "/v1/preview", world.page_body(), key=key)
    world.monitor("1", key=key)

    tools = {each["tool"]: each for each in world.ok("GET", "/v1/whoami", key=key)["tools"]}
    assert (tools["web_poll_start"]["why"], tools["monitor_start"]["allowed"]) == (error["message"], True)
    denials = [each for each in world.ok("GET", "/v1/audit")["records"] if each["outcome"] == "denied"]
    assert [(each["user"], each["action"]) for each in denials] == [("dev", "watch_preview"), ("dev", "web_poll_start")]


def test_an_empty_list_allows_nothing_and_a_lifted_one_has_no_say(world):
    world.ok("PUT", "/v1/policies/org", {"allow": []})
    assert world.ok("GET", "/v1/policies") == {"policies": [{"layer": "org", "name": None, "allow": []}]}
    world.refused(403, "GET", "/v1/watches")
    world.ok("DELETE", "/v1/policies/org")
    world.watch()


def test_only_declared_tools_can_be_used_by_their_routes(world):
    page, monitor = world.watch(), world.monitor("1")
    key = world.key("admin", role="admin", tools=["web_poll_list"])
    assert [each["ref"] for each in world.ok("GET", "/v1/watches", key=key)["watches"]] == [page.ref]
    assert "does not declare" in world.refused(403, "DELETE", page.path, key=key)["message"]
    world.refused(403, "GET", monitor.path, key=key)
    world.refused(403, "POST", f"{page.path}/rotate", key=key)


def test_of_another_members_watch_only_the_origin_and_the_code_are_seen(world):
    dev, ops = world.key("dev"), world.key("ops")
    world.show("no", status=500)
    page, monitor = world.watch(key=dev), world.monitor("1", key=dev)
    (seen,) = world.ok("GET", "/v1/watches", key=ops)["watches"]
    assert (seen["ref"], seen["pageUrl"], seen["lastError"]) == (page.ref, world.site.url(""), {"code": "http_status"})
    assert {each["ref"] for each in world.ok("GET", "/v1/watches")["watches"]} == {page.ref, monitor.ref}
    world.refused(404, "DELETE", monitor.path, key=ops)
    assert "500" in page.summary()["lastError"]["message"]


def test_rotating_a_key_keeps_its_watches_and_deleting_it_cancels_them(world):
    issued = world.ok("POST", "/v1/keys", {"user": "dev"})
    watch, other = world.watch(key=issued["key"]), world.watch(key=world.key("dev"))
    watch.key = world.ok("POST", f"/v1/keys/{issued['id']}/rotate")["key"]
    world.refused(401, "GET", watch.path, key=issued["key"])
    assert watch.summary()["status"] == "active"

    world.ok("DELETE", f"/v1/keys/{issued['id']}")
    world.refused(401, "GET", watch.path, key=watch.key)
    waited = watch.peek()
    assert (waited["reason"], waited["events"][0]["data"]["error"]["code"]) == ("access revoked", "access_revoked")
    assert list(world.schedules) == [other.ref]


def test_a_key_deleted_during_a_first_check_starts_nothing(world):
    issued = world.ok("POST", "/v1/keys", {"user": "dev"})

    def delete_key(exchange):
        world.service.keys.delete(world.service.callers.authenticate(f"Bearer {world.admin}"), issued["id"])
        exchange.reply("late")

    world.site.handle("/page", delete_key)
    world.refused(401, "POST", "/v1/watches", world.page_body(), key=issued["key"])
    assert world.ok("GET", "/v1/watches")["watches"] == []


def test_the_last_admin_key_cannot_be_deleted(world):
    (first,) = world.ok("GET", "/v1/keys")["keys"]
    world.key("dev")
    assert "last admin" in world.refused(409, "DELETE", f"/v1/keys/{first['id']}")["message"]
    world.key("second", role="admin")
    world.ok("DELETE", f"/v1/keys/{first['id']}")


def test_the_audit_log_pages_newest_first_and_forgets(world):
    watch = world.watch()
    watch.do("pause")
    world.ok("DELETE", watch.path)
    world.ok("DELETE", watch.path)
    first = world.ok("GET", "/v1/audit?limit=3")
    rest = world.ok("GET", f"/v1/audit?cursor={first['nextCursor']}")
    actions = [each["action"] for each in first["records"] + rest["records"]]
    assert (actions, rest["nextCursor"]) == (["watch.stop", "watch.pause", "watch.start", "org.create"], None)
    world.now += 90 * DAY + 1
    assert world.ok("GET", "/v1/audit")["records"] == []
