"""A page that is still loading, or whose data request failed, proves no absence and no change."""

import pytest

GONE = {"type": "text_contains", "value": "Sold out", "not": True}
CHANGE = {"type": "content_changed"}


def codes(report):
    return [warning["code"] for warning in report["warnings"]]


@pytest.mark.parametrize(
    "fault",
    [
        lambda site: site.serve("/api/lamp", "", 500),
        lambda site: site.serve("/api/lamp", "", 401),
        lambda site: site.serve("/api/lamp", "", 404),
        lambda site: site.handle("/api/lamp", lambda exchange: exchange.write(b"")),
        lambda site: site.serve("/api/lamp", "<h1>Bad gateway</h1>"),
        lambda site: site.serve("/shop.js", "", 404),
        lambda site: site.serve("/shop.js", "throw new Error()", type="text/javascript"),
        lambda site: site.serve("/shop.js", "root.innerHTML = '<h1>Lamp</h1>Loading...'", type="text/javascript"),
    ],
    ids=["500", "401", "404", "hang-up", "error page", "no script", "blank", "loading"],
)
def test_an_outage_wakes_nobody(world, shop, impatient, fault):
    watch = world.watch(GONE, CHANGE)
    handlers = dict(world.site.handlers)
    fault(world.site)
    assert codes(watch.do("check")) == ["not_loaded"]
    world.site.handlers = handlers
    assert (watch.do("check")["warnings"], watch.news()) == ([], [])


def test_a_request_that_hangs_wakes_nobody(world, shop, monkeypatch):
    watch = world.watch(GONE, CHANGE)
    monkeypatch.setattr("wakewhen.watches.checking.check.CHECK_SECONDS", 4)
    world.site.handle("/api/lamp", lambda exchange: exchange.pause())
    assert "/api/lamp" in watch.do("check")["warnings"][0]["message"]
    assert watch.news() == []


def test_an_incomplete_page_is_no_baseline(world, shop):
    world.site.serve("/api/lamp", "", 503)
    watch = world.watch(GONE, CHANGE)
    assert codes(watch.first) == ["not_loaded"]
    shop.offer(100)
    world.advance(60)
    assert watch.news() == []
    shop.offer(90)
    world.advance(60)
    assert watch.kinds() == ["poll.triggered"]


def test_the_owner_is_told_of_a_long_outage_once(world, shop):
    watch = world.watch(GONE)
    world.site.serve("/api/lamp", "", 503)
    world.advance(5 * 60)
    (event,) = watch.news()
    assert event["kind"] != "poll.triggered"
    assert "/api/lamp failed. The site answered HTTP 503." in str(event["data"])


def test_a_rate_limit_on_the_data_fails_the_check(world, shop):
    watch = world.watch(GONE)
    world.site.serve("/api/lamp", "", 429)
    assert watch.do("check")["error"]["code"] == "rate_limited"


def test_requests_that_always_fail_do_not_blind_the_watch(world, shop):
    world.site.serve("/me", "", 401)
    others = "fetch('/me'); fetch('/optional.json'); fetch('/api/track', {method: 'POST'})"
    world.show(
        f"<div id=root></div><script src=/shop.js></script><script src=/gone.js></script><script>{others}</script>"
    )
    watch = world.watch(GONE)
    assert watch.first["warnings"] == []
    shop.offer(100, "In stock")
    assert watch.do("check")["fired"]


def test_a_graphql_reply_without_data_wakes_nobody(world):
    world.site.serve("/q", '{"data": {"stock": "Sold out"}}', type="application/json")
    ask = "fetch('/q', {method: 'POST', body: JSON.stringify({query: '{stock}'})}).then((reply) => reply.json())"
    world.show(f"<h1>Lamp</h1><script>{ask}.then((found) => document.body.append(found.data.stock))</script>")
    watch = world.watch(GONE)
    world.site.serve("/q", '{"errors": [{"message": "Down"}]}', type="application/json")
    assert (codes(watch.do("check")), watch.news()) == (["not_loaded"], [])


def test_a_page_whose_data_needs_a_post_says_so(world):
    world.show("<p>No results<script>fetch('/api/search', {method: 'POST', body: '{}'})</script>")
    watch = world.watch(GONE)
    assert "only reads" in watch.first["warnings"][0]["message"]
    assert watch.news() == []


def test_content_that_comes_after_a_pause_is_waited_for(world, shop):
    world.show("<h1>Lamp</h1><script>setTimeout(() => document.body.append('Sold out'), 800)</script>")
    assert world.watch(GONE).first["conditions"][0] == {"id": "c0", "holds": False, "value": True}


def test_a_page_that_polls_for_ever_is_read(world, shop, impatient):
    poll = "const poll = () => fetch('/api/lamp?t=' + Date.now()).then(() => setTimeout(poll, 300)); poll()"
    world.show(f"<p>Sold out<script>{poll}</script>")
    first = world.watch(GONE, render=True).first
    assert (first["ok"], first["warnings"]) == (True, [])
