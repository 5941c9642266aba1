"""A random watch: the request that starts it, its site, and what is expected of it."""

from typing import NamedTuple

from tests.simulation.expected import Condition, Expected, ExpectedChannel, ExpectedMonitor, ExpectedPageWatch
from tests.simulation.sites import Site
from wakewhen.model.limits import MINUTE, PAGE_TTL, SCRIPT_TTL
from wakewhen.model.requests import parse
from wakewhen.watches.starting.requests import ChannelRequest, MonitorRequest, PageWatchRequest

PRICE_TEXT, PRICE_PATH = {"type": "selector_text", "selector": "#price"}, {"type": "json_path", "path": "price"}
STATUS = {"type": "status"}

CONDITIONS = [
    # The fact and the op, as the model knows them; then the condition on HTML, and on JSON.
    ("price", "lt", {**PRICE_TEXT, "op": "lt", "value": 100}, {**PRICE_PATH, "op": "lt", "value": 100}),
    *(
        ("price", op, {**PRICE_TEXT, "op": op, "value": 10}, {**PRICE_PATH, "op": op, "value": 10})
        for op in ("dropped", "rose")
    ),
    (
        "in_stock",
        "exists",
        {"type": "selector_exists", "selector": "button"},
        {"type": "json_path", "path": "in_stock", "op": "exists"},
    ),
    (
        "terms",
        "changed",
        {"type": "selector_text", "selector": "#terms", "op": "changed"},
        {"type": "json_path", "path": "terms", "op": "changed"},
    ),
    ("story", "content", {"type": "content_changed", "selector": "#story"}, None),
    ("items", "new", {"type": "new_items", "selector": "li"}, {"type": "new_items", "path": "items"}),
    ("status", "ne", {**STATUS, "op": "ne", "value": 200}, None),
    ("status", "changed", None, {**STATUS, "op": "changed"}),
]


class Plan(NamedTuple):
    url: str
    """The watch's name too, and its webhook's address."""
    site: Site
    request: object
    expected: Expected


def lifetime(chance, pace, is_monitor):
    return min(chance.randrange(2 * MINUTE, 240 * MINUTE) * pace, SCRIPT_TTL if is_monitor else PAGE_TTL)


def plan(chance, number, pace):
    url, interval = f"https://shop{number}.test", chance.choice((30, 30, 30, 30, 45, 60, 90, 300)) * pace
    is_monitor = chance.random() < 0.3
    is_channel = is_monitor and chance.random() < 0.3
    site = Site(chance, is_monitor or chance.random() < 0.5, pace)
    body, expected = _monitor(chance, url, interval) if is_monitor else _page_watch(chance, url, interval, site.is_json)
    if is_channel:
        body, expected = {}, ExpectedChannel()
    body |= {
        "name": url,
        "ttl" if is_monitor else "ttlSeconds": max(lifetime(chance, pace, is_monitor), interval),
        "webhook": {"url": url} if chance.random() < 0.3 else None,
        "idempotencyKey": url if chance.random() < 0.7 else None,
    }
    model = ChannelRequest if is_channel else MonitorRequest if is_monitor else PageWatchRequest
    return Plan(url, site, parse(model, body), expected)


def _monitor(chance, url, interval):
    habit, last = chance.choice(("catches", "throws")), chance.choice((0, 3))
    body = {"script": f"{habit} {url}", "interval": interval, "state": {"last": last}}
    return body, ExpectedMonitor(interval, habit == "catches", last)


def _page_watch(chance, url, interval, is_json):
    usable = [(fact, op, forms[is_json]) for fact, op, *forms in CONDITIONS if forms[is_json]]
    asked, modelled = [], []
    for index, (fact, op, form) in enumerate(chance.sample(usable, chance.randint(1, 3))):
        negated = op in ("lt", "exists") and chance.random() < 0.3
        asked.append({"id": f"c{index}", **form, "not": negated or None})
        modelled.append(Condition(f"c{index}", fact, op, negated, is_json, url))
    mode, confirm = chance.choice(("any", "any", "all")), chance.choice((1, 1, 1, 2, 3))
    policy = chance.choice(("once", "every_change", "every_change", "crossing", "cooldown"))
    cooldown = chance.randint(interval, 10 * interval)
    body = {
        "url": url,
        "conditions": asked,
        "intervalSeconds": interval,
        "mode": mode,
        "firePolicy": policy,
        "cooldownSeconds": cooldown if policy == "cooldown" else None,
        "confirmChecks": confirm,
    }
    return body, ExpectedPageWatch(interval, modelled, mode, policy, cooldown, confirm)
