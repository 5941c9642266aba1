"""The list route's search and its `failing` and `ended` filters, on which the console's list rests."""

import pytest


def names(world, query, key=...):
    return [each["name"] for each in world.ok("GET", f"/v1/watches?{query}", key=key)["watches"]]


@pytest.mark.parametrize(
    ("query", "found"),
    [("q=LAMP", ["Desk lamp"]), ("q=lamp+desk", ["Desk lamp"]), ("q=robot", ["build"]), ("q=lamp+robot", [])],
)
def test_a_search_needs_every_word_in_any_case_and_order(world, query, found):
    world.watch(name="Desk lamp")
    world.monitor("1", name="build", key=world.key("robot"))
    assert names(world, query) == found


def test_a_search_sees_only_what_the_caller_is_shown(world):
    owner, other = world.key("owner"), world.key("other")
    watch = world.watch(name="page", url=world.site.url("/page?plan=merger&token=hunter22"), key=owner)
    world.monitor("1", name="merger script", key=owner)
    assert sorted(names(world, "q=merger", owner)) == ["merger script", "page"]
    assert names(world, "q=hunter22", owner) == names(world, "q=merger", other) == []
    assert names(world, f"q={watch.ref}", other) == ["page"]


def test_failing_finds_errors_and_overdue_checks_among_live_watches(world):
    world.watch(name="healthy", intervalSeconds=3600)
    world.watch(name="late")
    world.watch(name="broken", url=world.site.url("/gone"), intervalSeconds=3600)
    world.ok("DELETE", world.watch(name="stopped", url=world.site.url("/gone")).path)
    assert names(world, "status=failing") == ["broken"]
    assert names(world, "status=ended") == ["stopped"]
    world.now += 600
    failing = world.ok("GET", "/v1/watches?status=failing")["watches"]
    assert {each["name"]: each["overdue"] for each in failing} == {"broken": False, "late": True}
