"""A render is skipped while all that fed the page is the same."""

PRICE = {"type": "selector_text", "selector": ".price", "op": "changed"}


def values(watch):
    return [event["data"]["matched"][0]["value"] for event in watch.news()]


def test_an_unchanged_page_is_rendered_only_at_every_twentieth_check(world, shop, renders):
    watch = world.watch(PRICE)
    world.site.requests.clear()
    world.advance(19 * 60)
    assert len(renders) == 1
    sent = {(each.path, each.headers["If-None-Match"]) for each in world.site.requests}
    assert sent == {("/page", '"page"'), ("/shop.js", '"script"'), ("/api/lamp", None)}
    world.advance(2 * 60)
    assert (len(renders), watch.news()) == (2, [])


def test_an_hourly_watch_always_renders(world, shop, renders):
    world.watch(PRICE, intervalSeconds=3600)
    world.advance(2 * 3600 + 60)
    assert len(renders) == 3


def test_new_data_is_downloaded_once_and_rendered(world, shop):
    watch = world.watch(PRICE)
    shop.offer(90)
    world.site.requests.clear()
    world.advance(60)
    assert values(watch) == ["$90.00"]
    assert [each.path for each in world.site.requests].count("/api/lamp") == 1


def test_a_new_script_is_noticed(world, shop):
    watch = world.watch(PRICE)
    world.site.serve("/shop.js", "root.innerHTML = '<p class=price>$5'", type="text/javascript")
    world.advance(60)
    assert values(watch) == ["$5"]


def test_data_that_changes_nothing_on_the_page_is_rendered_once(world, shop, renders):
    watch = world.watch(PRICE)
    shop.offer(100, views=2)
    world.advance(5 * 60)
    assert (len(renders), watch.news()) == (2, [])


def test_text_that_differs_at_every_render_is_no_change(world, shop):
    words = "Array.from({length: 9}, () => 'abcdefghij'[Math.floor(Math.random() * 10)]).join('')"
    world.show(f"<p>Terms of sale</p><p id=tip></p><script>tip.append('Tip: ' + {words})</script>")
    watch = world.watch(render=True, intervalSeconds=3600)
    world.advance(3 * 3600)
    assert watch.news() == []
