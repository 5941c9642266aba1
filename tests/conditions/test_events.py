"""What an agent is told when a watch fires, through the whole service."""

import pytest

PRICE = {"type": "selector_text", "selector": ".price", "op": "lt", "value": 100}
FINISHED = {"type": "json_path", "path": "runs[*].status", "op": "eq", "value": "done", "every": True}


def test_an_absolute_match_has_the_reading_before_it(world):
    world.show("<p class=price>$129")
    watch = world.watch(PRICE, name="Arc lamp")
    world.show("<p class=price>$89")
    watch.do("check")
    (event,) = watch.news()
    assert event["data"]["matched"] == [{"id": "c0", "value": 89, "previous": 129}]
    assert event["summary"] == "Arc lamp: .price 129 → 89"


@pytest.mark.parametrize(
    ("condition", "excerpt"),
    [
        ({"type": "text_contains", "value": "running", "not": True}, "Build 7 Failed"),
        ({"type": "selector_exists", "selector": "b", "not": True}, "Build 7 Failed"),
        ({"type": "selector_text", "selector": "b", "op": "changed"}, 'b is gone, was "Running"'),
        ({"type": "content_changed", "selector": "b"}, 'removed "Running"'),
    ],
)
def test_something_that_is_gone_still_has_an_excerpt(world, condition, excerpt):
    world.show("<nav>Home</nav><h1>Build 7</h1><b>Running</b>")
    (data,) = world.watch(condition).sees("<nav>Home</nav><h1>Build 7</h1><p>Failed")
    assert data["excerpt"] == excerpt


def test_a_report_adds_values_from_json(world):
    world.show('{"runs": []}')
    watch = world.watch(FINISHED, report={"results": "runs[*].result", "link": "url", "typo": "uri"})
    assert watch.sees('{"runs": [{"status": "done"}, {"status": "queued"}]}') == []
    (data,) = watch.sees('{"url": "/7", "runs": [{"status": "done", "result": "failure"}]}')
    assert data["report"] == {"results": ["failure"], "link": "/7", "typo": None}
    assert ["report.typo" in warning["message"] for warning in watch.report["warnings"]] == [True]


def test_a_report_adds_values_from_a_page_and_the_json_in_it(world):
    world.show('<meta name=sku content=A1><h1>Lamp</h1><li>S<li>M</li><script>{"cost": 5, "stock": {"n": 2}}</script>')
    cheap = {"type": "json_path", "selector": "script", "path": "cost", "op": "lt", "value": 9}
    watch = world.watch(cheap, report={"title": "h1", "sizes": "li", "sku": "meta", "left": "stock.n"})
    assert watch.news()[0]["data"]["report"] == {"title": "Lamp", "sizes": ["S", "M"], "sku": "A1", "left": 2}


@pytest.mark.parametrize(("condition", "expression"), [(PRICE, "rows[*].a"), (FINISHED, "a[?(")])
def test_a_report_that_cannot_be_read_is_refused(world, condition, expression):
    reply = world.call("POST", "/v1/watches", world.page_body(condition, report={"x": expression}))
    assert (reply.status_code, reply.json()["error"]["field"]) == (400, "report.x")
