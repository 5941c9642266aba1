"""When a page watch fires, seen through its events."""

import json

import pytest

from wakewhen.model.limits import KB
from wakewhen.storage import layout

JSON = {"type": "application/json"}


def at(path, op, value=None, **rest):
    return {"type": "json_path", "path": path, "op": op, "value": value, **rest}


def fired(world, conditions, pages, **fields):
    """For each page in turn, the first being the start's: the values that a trigger reported, or None."""
    world.show(json.dumps(pages[0]), **JSON)
    watch = world.watch(*conditions, **fields)
    seen = [[event["data"] for event in watch.news()]] + [watch.sees(json.dumps(page), **JSON) for page in pages[1:]]
    return [[match["value"] for match in events[0]["matched"]] if events else None for events in seen]


def test_once_fires_on_the_first_check_and_ends(world):
    world.show("<h1>Doors open</h1>")
    watch = world.watch(
        {"type": "text_contains", "value": "Doors open"}, firePolicy="once", note="go", parentRunId="r1"
    )
    assert (watch.started["status"], watch.first["fired"]) == ("done", True)
    waited = watch.peek()
    assert (waited["status"], waited["reason"], waited["cursor"]) == ("done", "fired", 1)
    assert waited["events"] == [
        {
            "id": f"{watch.ref}:1",
            "seq": 1,
            "kind": "poll.triggered",
            "time": "2027-01-02T00:00:00Z",
            "jobId": watch.ref,
            "name": "127.0.0.1/page (c0)",
            "note": "go",
            "run": {"triggerKind": "INTEGRATION", "parentRunId": "r1"},
            "untrusted": True,
            "summary": waited["events"][0]["summary"],
            "data": {
                "pageUrl": world.site.url("/page"),
                "excerpt": "Doors open",
                "matched": [{"id": "c0", "value": True, "previous": None}],
            },
        }
    ]
    assert not world.schedules


@pytest.mark.parametrize(
    ("policy", "costs", "reported"),
    [
        ("every_change", [220, 190, 190, 175, 230, 175], [None, [190], None, [175], None, [175]]),
        ("every_change", [190, None, 190], [[190], None, None]),
        ("crossing", [101, 140, 300, 199], [[101], None, None, [199]]),
    ],
)
def test_an_absolute_condition_fires_when_it_is_news(world, policy, costs, reported):
    pages = [{"at": n} if cost is None else {"at": n, "cost": cost} for n, cost in enumerate(costs)]
    assert fired(world, [at("cost", "lt", 200)], pages, firePolicy=policy) == reported


def test_mode_all_holds_a_change_until_the_rest_is_true(world):
    pages = [{"v": 1, "s": "stable"}, {"v": 2, "s": "beta"}, {"v": 2, "s": "stable"}, {"v": 2, "s": "stable"}]
    conditions = [at("v", "changed"), at("s", "eq", "stable")]
    assert fired(world, conditions, pages, mode="all") == [None, None, [2, "stable"], None]


def test_a_flap_is_not_confirmed(world):
    pages = [{"v": v} for v in "ABABBB"]
    assert fired(world, [at("v", "changed")], pages, confirmChecks=2) == [None, None, None, None, ["B"], None]


def test_a_drop_is_measured_from_the_highest_reading_since_the_last(world):
    pages = [{"n": n} for n in (100, 98, 96, 94, 92, 120, 94)]
    assert fired(world, [at("n", "dropped", "5%")], pages) == [None, None, None, [94], None, None, [94]]


def test_a_change_in_a_cooldown_fires_after_it_though_the_etag_stays(world):
    world.show('{"v": 1}', **JSON)
    watch = world.watch(at("v", "changed"), firePolicy="cooldown", cooldownSeconds=600)
    assert watch.sees('{"v": 2}', **JSON)
    assert not watch.sees('{"v": 3}', headers={"ETag": '"3"'}, **JSON)
    world.advance(599)
    assert not watch.news()
    world.advance(61)
    assert [event["data"]["matched"] for event in watch.news()] == [[{"id": "c0", "value": 3, "previous": 2}]]
    world.advance(3540)
    assert not watch.news()
    assert world.site.requests[-1].headers["If-None-Match"] == '"3"'


def test_a_condition_that_stays_true_fires_again_after_each_cooldown(world):
    world.show("<p>Open</p>", headers={"ETag": '"1"'})
    watch = world.watch({"type": "text_contains", "value": "open"}, firePolicy="cooldown", cooldownSeconds=600)
    world.advance(1330)
    assert watch.kinds() == ["poll.triggered"] * 3


def test_the_same_body_is_not_read_again(world, monkeypatch):
    watch = world.watch()
    monkeypatch.delattr("wakewhen.sandbox.workers.Workers.read")
    world.advance(180)
    assert (watch.summary()["checks"], watch.summary()["lastError"]) == (4, None)


def test_a_304_repeats_the_last_report(world):
    world.show('{"n": 120}', headers={"ETag": '"a"'}, **JSON)
    watch = world.watch(at("n", "lt", 100))
    assert watch.do("check") == watch.first
    assert world.site.requests[-1].headers["If-None-Match"] == '"a"'
    assert watch.first["conditions"] == [{"id": "c0", "holds": False, "value": 120}]


def test_a_report_is_whole_even_if_the_state_had_no_room_for_it(world):
    world.show(json.dumps({"s": 'é"' * 400}), headers={"ETag": '"' + "e" * 150 + '"'}, **JSON)
    watch = world.watch(*[at("s", "changed")] * 10)
    assert len(world.store.get(layout.state(watch.ref)).body) < 0.9 * KB
    assert watch.do("check") == watch.first


def test_a_watch_that_goes_blind_says_so_once_and_does_not_back_off(world):
    world.show("<p class=price>$80</p>")
    watch = world.watch({"type": "selector_text", "selector": ".price", "op": "lt", "value": 50})
    world.show("<p class=amount>$40</p>", headers={"ETag": '"new"'})
    world.advance(600)
    (event,) = watch.news()
    assert (event["kind"], event["data"]["error"]["code"]) == ("poll.failed", "no_match")
    summary = watch.summary()
    assert (summary["checks"], summary["consecutiveFailures"], summary["warnings"]) == (11, 0, ["no_match"])


def test_a_condition_that_never_had_a_value_is_not_blind(world):
    watch = world.watch({"type": "selector_text", "selector": ".price", "op": "lt", "value": 50})
    world.advance(600)
    assert watch.news() == []


def test_waiting_for_a_deploy_is_not_failing(world):
    world.show("no", status=404)
    watch = world.watch({"type": "status", "op": "eq", "value": 200}, firePolicy="once")
    assert [watch.sees("no", status=503) for _ in range(3)] == [[], [], []]
    assert watch.sees("yes")[0]["matched"] == [{"id": "c0", "value": 200, "previous": 503}]


def test_a_site_that_does_not_answer_has_status_0(world):
    watch = world.watch({"type": "status", "op": "changed"})
    world.site.handle("/page", lambda exchange: exchange.write(b""))
    watch.do("check")
    assert watch.news()[0]["data"]["matched"] == [{"id": "c0", "value": 0, "previous": 200}]


def test_a_secret_in_the_query_is_masked_where_a_link_repeats_it(world):
    world.show("<a href='#one'>x</a>")
    condition = {"type": "selector_text", "selector": "a", "attribute": "href", "op": "changed"}
    watch = world.watch(condition, url=world.site.url("/page?token=hunter2hunter2&page=2"), ttlSeconds=100)
    (data,) = watch.sees("<a href='#two'>x</a>")
    assert data["pageUrl"] == watch.summary()["pageUrl"] == world.site.url("/page?token=***&page=2")
    world.advance(100)
    assert "hunter2" not in json.dumps(watch.peek())


@pytest.mark.parametrize("store", ["sqlite", "dynamo"])
def test_a_5_mb_page_and_20000_items_fit_either_store(make_world, store):
    world = make_world(store)
    lines = [
        f"<p>{n * 2654435761 % 2**32:x} is entry {n} of a very long register of {n**5:x}</p>" for n in range(75_000)
    ]
    world.show("".join(lines))
    watch = world.watch()
    lines[70_000] = "<p>This one was struck off.</p>"
    assert watch.sees("".join(lines))[0]["matched"][0]["added"] == ["This one was struck off."]

    world.show(json.dumps({"rows": [{"id": n} for n in range(20_000)]}), **JSON)
    watch = world.watch({"type": "new_items", "path": "rows"})
    (data,) = watch.sees(json.dumps({"rows": [{"id": n} for n in range(1, 20_001)]}), **JSON)
    assert data["matched"][0]["added"] == [{"id": 20_000}]
