"""A host's request to slow down is kept by all of an organisation's watches on it."""

import pytest

from tests.site import Site


def asked(site, path):
    return sum(request.path == path for request in site.requests)


@pytest.mark.parametrize("status", [403, 429, 503])
def test_retry_after_puts_off_the_organisations_other_watches_on_that_host(world, status):
    site, stranger = world.site, world.service.organisations.create("other")["key"]
    with Site() as elsewhere:
        world.show("one")
        world.watch(intervalSeconds=30)
        sibling = world.watch(url=site.serve("/sibling", "one"), key=world.key("dev"))
        world.watch(url=site.serve("/stranger", "one"), key=stranger)
        world.watch(url=elsewhere.serve("/page", "one"))
        world.show("Slow down", status=status, headers={"Retry-After": "600"})
        world.advance(30)
        world.show("one")
        site.serve("/sibling", "two")
        site.requests.clear(), elsewhere.requests.clear()

        world.advance(560)
        assert (asked(site, "/page"), asked(site, "/sibling")) == (0, 0)
        assert min(asked(site, "/stranger"), asked(elsewhere, "/page")) >= 9
        summary = sibling.summary()
        assert (summary["consecutiveFailures"], summary["overdue"]) == (0, False)
        world.advance(100)
        assert sibling.kinds() == ["poll.triggered"]


@pytest.mark.parametrize(("status", "slowed"), [(429, True), (403, False), (503, False)])
def test_without_retry_after_only_a_429_slows_the_others(world, status, slowed):
    world.show("one")
    failing = world.watch(intervalSeconds=3600)
    world.watch(url=world.site.serve("/sibling", "one"), intervalSeconds=10)
    failing.sees("No", status=status)
    world.site.requests.clear()
    world.advance(55)
    assert (asked(world.site, "/sibling") == 0) == slowed


def test_a_page_that_always_asks_for_a_pause_does_not_keep_the_others_from_being_checked(world):
    world.watch()
    sibling = world.watch(url=world.site.serve("/sibling", "<p>Old</p>"), intervalSeconds=900)
    world.show("Closed for good", status=503, headers={"Retry-After": "600"})
    world.advance(1800)
    checks = sibling.summary()["checks"]
    world.advance(9000)
    assert sibling.summary()["checks"] - checks == 10


def test_a_first_check_passes_on_a_request_to_slow_down(world):
    world.watch(url=world.site.serve("/sibling", "<p>Old</p>"))
    world.show("Slow down", status=429, headers={"Retry-After": "600"})
    world.watch()
    world.site.requests.clear()
    world.advance(590)
    assert asked(world.site, "/sibling") == 0
