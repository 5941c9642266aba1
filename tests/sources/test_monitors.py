"""Monitors against real MCP servers: policy, quotas, leases and their life cycle."""

from itertools import pairwise

import pytest

from tests.app_server import AppServer
from wakewhen.model.limits import DAY, HOUR

JSON = {"type": "application/json"}


@pytest.fixture
def app(world, request):
    with AppServer(sessions=getattr(request, "param", False)) as server:
        world.ok("PUT", "/v1/apps/tracker", {"url": server.url})
        yield server


def data(monitor):
    return [event["data"] for event in monitor.news()]


def attempt(call):
    return f"try {{ emit({call}) }} catch (e) {{ emit(e instanceof ToolError && e.message) }}"


@pytest.mark.parametrize("app", [False, True], ids=["stateless", "sessions"], indirect=True)
def test_a_monitor_reads_an_app_and_keeps_its_state(world, app):
    app.value = [1]
    script = "for (const id of await tools.tracker.read()) if (id > state.last) emit(state.last = id)"
    monitor = world.monitor(script, state={"last": 1})
    app.value = [1, 2, 3]
    world.advance(180)
    assert data(monitor) == [2, 3]
    assert (monitor.summary()["toolsUsed"], monitor.summary()["triggers"]) == (["tracker.read"], 2)
    call = world.ok("GET", "/v1/audit")["records"][0]
    assert (call["action"], call["monitor"], call["user"]) == ("tool.tracker.read", monitor.ref, "admin")


def test_stop_ends_the_monitor_with_its_reason(world):
    world.show("{}", **JSON)
    monitor = world.monitor('const b = tools.web.get({url: "$PAGE"}); if (b.result) { stop("built"); emit(b.result) }')
    assert monitor.sees('{"result": "green"}', **JSON) == ["green"]
    assert (monitor.peek()["status"], monitor.peek()["reason"], world.schedules) == ("done", "built", {})


def test_a_run_that_throws_saves_neither_events_nor_state_and_lists_quote_nothing(world):
    world.show("{}", **JSON)
    script = (
        'emit(state.n = (state.n ?? 0) + 1)\nconst p = tools.web.get({url: "$PAGE"}); if (p.bad) throw Error(p.bad)'
    )
    monitor = world.monitor(script)
    assert data(monitor) == [1]
    assert monitor.sees('{"bad": "private words"}', **JSON) == []
    assert "private words" in monitor.report["error"]["message"]
    listed = monitor.summary()["lastError"]["message"]
    assert ("line 2" in listed, "private" in listed) == (True, False)
    assert monitor.sees("{}", **JSON) == [2]


@pytest.mark.parametrize(
    ("call", "says"),
    [
        ("tools.tracker.write({value: 1})", "not marked read-only"),
        ("tools.tracker.missing()", "no such tool"),
        ("tools.nowhere.read()", "not a tool of any registered app"),
        ("tools.tracker.fail({message: 'Access denied'})", "Access denied"),
        ("tools.web.get({url: '$PAGE', headers: {Cookie: 'a'}})", "credential"),
        ("tools.web.get({})", "url: this field is required"),
        ("tools.web.get({url: '$PAGE', selector: 'a[['})", "selector"),
        ("tools.web.get({url: '$PAGE/gone'})", "404"),
    ],
)
def test_a_refusal_is_a_tool_error_that_says_why(world, app, call, says):
    monitor = world.monitor(attempt(call))
    assert says in data(monitor)[0]
    assert monitor.started["status"] == "active"
    assert "write" not in [each.tool for each in app.calls]


def test_a_tool_that_writes_needs_leave_and_never_runs_in_a_preview(world, app):
    body = {"name": "m", "script": attempt("tools.tracker.write({value: 7})")}
    world.ok("PUT", "/v1/org", {"allowMonitorWrites": True})
    assert "A preview never" in world.ok("POST", "/v1/preview", body)["events"][0]
    assert app.calls == []
    world.monitor(body["script"])
    assert app.value == 7
    world.ok("PUT", "/v1/org", {"allowMonitorWrites": False})
    world.ok("PUT", "/v1/apps/tracker", {"url": app.url, "readOnlyTools": ["write"]})
    assert world.ok("POST", "/v1/preview", body)["events"] == [{"ok": True}]


def test_calls_carry_the_owners_credential_else_the_shared_one(world, app):
    def credential(token, key=...):
        body = {"name": "n", "urlPrefix": app.url, "type": "bearer", "token": token}
        return world.ok("POST", "/v1/credentials", body, key=key)["urn"]

    dev = world.key("dev")
    world.ok("PUT", "/v1/apps/tracker", {"url": app.url, "sharedCredential": credential("the-shared-one")})
    monitor = world.monitor("tools.tracker.read()", key=dev)
    own = credential("my-own-one", dev)
    world.ok("PUT", "/v1/apps/tracker/credential", {"urn": own}, key=dev)
    monitor.do("check")
    world.ok("DELETE", f"/v1/credentials/{own}", key=dev)
    assert not monitor.do("check")["ok"]
    assert [call.authorization for call in app.calls] == ["Bearer the-shared-one", "Bearer my-own-one"]


@pytest.mark.parametrize(
    "loss",
    [
        ("DELETE", "/v1/apps/tracker"),
        ("PUT", "/v1/policies/user/dev", {"allow": ["tool.monitor", "tool.web.*"]}),
        ("PUT", "/v1/policies/org", {"allow": ["tool.tracker.*"]}),
    ],
)
def test_losing_a_tool_that_was_used_cancels_the_monitor(world, app, loss):
    monitor = world.monitor("if (!state.ran) tools.tracker.read(); state.ran = true", key=world.key("dev"))
    world.ok(*loss)
    world.advance(120)
    waited = monitor.peek()
    assert (waited["status"], waited["reason"]) == ("cancelled", "access revoked")
    assert [event["data"]["error"]["code"] for event in waited["events"]] == ["access_revoked"]


def test_a_denied_tool_that_was_never_used_is_only_a_tool_error(world, app):
    monitor = world.monitor(attempt("tools.tracker.read()"), key=world.key("dev", allow=["tool.monitor"]))
    assert "The key policy does not allow tool.tracker.read" in data(monitor)[0]
    assert (monitor.summary()["status"], app.calls) == ("active", [])


def test_search_finds_only_what_the_caller_may_call(world, app):
    def found(query, key=...):
        return [tool["call"] for tool in world.ok("GET", f"/v1/tools?q={query}", key=key)["tools"]]

    assert found("current+values") == ["tools.tracker.read"]
    assert found("stores") == []
    assert found("", world.key("dev", allow=["tool.monitor", "tool.*.get"])) == ["tools.web.get"]
    world.ok("PUT", "/v1/apps/down", {"url": world.site.url("/nothing")})
    reply = world.ok("GET", "/v1/tools?q=fetch")
    assert reply["tools"][0]["inputSchema"]["required"] == ["url"]
    assert [each["app"] for each in reply["unavailable"]] == ["down"]


def test_a_duplicate_tick_does_not_call_a_tool_twice(world):
    monitor = world.monitor('tools.web.get({url: "$PAGE"})')
    world.now = slot = world.schedules[monitor.ref][1]

    def tick_again(exchange):
        world.checker.tick(monitor.ref, slot)
        world.checker.tick(monitor.ref, slot + 60)
        exchange.reply("ok")

    world.site.handle("/page", tick_again)
    world.checker.tick(monitor.ref, slot)
    world.checker.tick(monitor.ref, slot)
    assert len(world.site.requests) == monitor.summary()["checks"] == 2


def test_a_run_killed_half_way_saves_nothing_and_the_next_goes_ahead(world, monkeypatch):
    monitor = world.monitor('emit(state.n = (state.n ?? 0) + 1); tools.web.get({url: "$PAGE"})')

    def die(*_):
        raise SystemExit

    with monkeypatch.context() as patch:
        patch.setattr("wakewhen.net.http.web.RequestsWeb.fetch", die)
        with pytest.raises(SystemExit):
            world.advance(60)
    world.advance(120)
    assert data(monitor) == [1, 2]


def test_a_monitor_emits_60_an_hour(world):
    monitor = world.monitor("for (let i = 0; i < 25; i++) emit(i)", interval=600)
    world.advance(HOUR - 61)
    assert monitor.summary()["triggers"] == 60
    world.advance(661)
    assert monitor.summary()["triggers"] == 85


def test_a_spent_daily_quota_postpones_runs_until_the_next_day(make_world):
    world = make_world(max_daily_tool_calls=10)
    monitor = world.monitor('try { tools.web.get({url: "$PAGE"}) } catch {}', interval=600, ttl=2 * DAY)
    world.now += 1
    for _ in range(9):
        monitor.do("check")
    for _ in range(3):
        assert monitor.do("check")["error"]["code"] == "rate_limited"
    world.advance(DAY - 2)
    assert (len(world.site.requests), monitor.summary()["lastError"]["code"]) == (10, "rate_limited")
    assert monitor.kinds() == ["poll.failed"]
    world.advance(HOUR)
    assert monitor.summary()["lastError"] is None


@pytest.mark.parametrize("caught", [True, False])
def test_a_rate_limit_backs_the_monitor_off_even_if_caught(world, caught):
    times = []
    world.site.handle("/page", lambda exchange: (times.append(world.now), exchange.reply("", 429)))
    call = 'tools.web.get({url: "$PAGE"})'
    monitor = world.monitor(f"try {{ {call} }} catch {{}}" if caught else call)
    world.advance(4 * HOUR)
    assert [round(later - earlier) for earlier, later in pairwise(times[1:7])] == [240, 480, 480, 480, 480]
    assert (monitor.first["ok"], monitor.summary()["lastError"]["code"]) == (caught, "rate_limited")


def test_a_monitor_that_fails_for_three_days_is_paused(world):
    monitor = world.monitor("throw 1", interval=1800, ttl=7 * DAY)
    world.advance(3 * DAY + HOUR)
    assert [each["status"] for each in data(monitor)] == ["active", "paused"]
