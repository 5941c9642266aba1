"""Starting and previewing: refusals, quotas and repeats."""

import asyncio
from collections import Counter

import pytest

from wakewhen.model.limits import DAY


def only(**condition):
    return {"conditions": [{"id": "c", **condition}]}


@pytest.mark.parametrize(
    ("fields", "field", "says"),
    [
        ({"ttlSeconds": None}, "ttlSeconds", "required"),
        ({"ttlSeconds": 99999999}, "ttlSeconds", "2592000"),
        ({"intervalSeconds": 29}, "intervalSeconds", "30 or more"),
        ({"intervalSeconds": "60"}, "intervalSeconds", "integer"),
        ({"intervalSeconds": True}, "intervalSeconds", "integer"),
        ({"conditions": []}, "conditions", "at least 1"),
        ({"url": "ftp://127.0.0.1/x"}, "url", "http"),
        ({"url": "/page"}, "url", "absolute"),
        ({"url": "http://me:pw@127.0.0.1/"}, "url", "credential"),
        ({"url": "http://127.0.0.1:99999/"}, "url", "port"),
        ({"url": "http://127.0.0.1/\r\nHost: x"}, "url", "characters"),
        ({"url": "http://127.0.0.1/" + "x" * 2000}, "url", "2000"),
        ({"headers": {"X-Api-Key": "k"}}, "headers.X-Api-Key", "credential"),
        ({"headers": {"cookie": "k"}}, "headers.cookie", "credential"),
        ({"headers": {"If-None-Match": "k"}}, "headers.If-None-Match", "leave it out"),
        ({"headers": {"X-Lang": "a\nb"}}, "headers.X-Lang", "one line"),
        ({"firePolicy": "cooldown"}, "cooldownSeconds", "required"),
        ({"cooldownSeconds": 60}, "cooldownSeconds", "refused"),
        ({"firepolicy": "once"}, "firepolicy", "Did you mean firePolicy?"),
        ({"name": "poll.failed"}, "name", "poll."),
        ({"name": "two\nlines"}, "name", "one line"),
        ({"confirmChecks": 11}, "confirmChecks", "10"),
        ({"ignore": [{"selector": "a", "regex": "b"}]}, "ignore[0]", "exactly one"),
        ({"ignore": [{"regex": "(?<=a)b"}]}, "ignore[0].regex", "lookaround"),
        ({"credentialsNodeUrn": "urn:none"}, "credentialsNodeUrn", "does not exist"),
        ({"conditions": [{"id": "c", "type": "content_changed"}] * 2}, "conditions[1].id", "twice"),
        (only(type="selector_exists", selector="a[[x"), "conditions[0].selector", "selector"),
        (only(type="selector_exists"), "conditions[0].selector", "needs"),
        (only(type="selector_text", selector="p", op="regex", value="(a"), "conditions[0].value", ""),
        (only(type="selector_text", selector="p", op="exists"), "conditions[0].op", "contains"),
        (only(type="json_path", path="a", op="gt"), "conditions[0].value", "needs a value"),
        (only(type="json_path", path="a", op="gt", value="lots"), "conditions[0].value", "number"),
        (only(type="json_path", path="a", op="dropped", value=0), "conditions[0].value", "above 0"),
        (only(type="json_path", path="a", op="changed", value=1), "conditions[0].value", "no value"),
        (only(type="content_changed", **{"not": True}), "conditions[0].not", "absolute"),
        (only(type="content_changed", path="a"), "conditions[0].path", "takes only"),
        (only(type="text_contains", value=" "), "conditions[0].value", "blank"),
        (only(type="product", field="inStock", op="eq", value="yes"), "conditions[0].value", "true or false"),
    ],
)
def test_a_bad_start_is_refused_by_name_before_any_fetch(make_world, fields, field, says):
    world = make_world(min_interval_seconds=30)
    error = world.refused(400, "POST", "/v1/watches", {**world.page_body(), **fields})
    assert (error["code"], error["field"]) == ("invalid_request", field)
    assert says in error["message"]
    assert not world.site.requests


@pytest.mark.parametrize(
    ("fields", "field"),
    [
        ({"script": "let x = ;"}, "script"),
        ({"script": "//" + "é" * 40_000}, "script"),
        ({"ttl": 700_000}, "ttl"),
        ({"interval": 0}, "interval"),
        ({"state": {"s": "x" * 9000}}, "state"),
        ({"name": None}, "name"),
    ],
)
def test_a_bad_monitor_is_refused_by_name(world, fields, field):
    assert world.refused(400, "POST", "/v1/monitors", {"name": "m", "script": "1", **fields})["field"] == field


@pytest.mark.parametrize(
    ("body", "status", "says"),
    [
        (b"", 400, "not JSON"),
        (b'{"url": }', 400, "column 9"),
        (b"[]", 400, "object"),
        (b"\xff\xfe\xfd", 400, "UTF-8"),
        (b'{"ttlSeconds": NaN}', 400, "NaN"),
        (b"[" * 100_000, 400, "nested"),
        (b" " * 600_000, 413, "512 KB"),
    ],
    ids=range(7),
)
def test_a_body_that_is_no_request_is_refused(world, body, status, says):
    assert says in world.refused(status, "POST", "/v1/watches", content=body)["message"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_body_as_windows_saves_it_is_read(world, encoding):
    body = '{"name": "m", "script": "emit(\'é \\ud83c\')"}\r\n'
    assert world.ok("POST", "/v1/preview", content=body.encode(encoding))["events"] == ["é \ufffd"]


def test_null_can_be_compared_with(world):
    world.show('{"a": null}')
    assert world.watch({"type": "json_path", "path": "a", "op": "eq", "value": None}).first["fired"]


def test_a_forbidden_address_creates_nothing_and_names_the_setting(make_world):
    world = make_world(allow_hosts="")
    error = world.refused(403, "POST", "/v1/watches", world.page_body())
    assert (error["code"], "WAKEWHEN_ALLOW_HOSTS" in error["message"]) == ("url_forbidden", True)
    world.refused(400, "POST", "/v1/watches", world.page_body({"type": "selector_exists", "selector": "a[["}))
    hooked = {"name": "m", "script": "1", "webhook": {"url": world.site.url("/hook")}}
    assert world.refused(403, "POST", "/v1/monitors", hooked)["field"] == "webhook.url"
    assert (world.ok("GET", "/v1/watches?status=all")["watches"], world.site.requests) == ([], [])


def test_a_preview_stores_nothing(world):
    report = world.ok("POST", "/v1/preview", world.page_body({"type": "text_contains", "value": "yet"}))
    assert (report["fired"], report["conditions"]) == (True, [{"id": "c0", "holds": True, "value": True}])
    assert world.ok("GET", "/v1/watches?status=all")["watches"] == []


def test_previews_are_limited_for_each_key(make_world):
    world = make_world(min_interval_seconds=30, max_previews_per_minute=2)
    assert [world.call("POST", "/v1/preview", world.page_body()).status_code for _ in range(3)] == [200, 200, 429]
    world.ok("POST", "/v1/preview", world.page_body(), key=world.key("dev"))
    world.advance(60)
    world.ok("POST", "/v1/preview", world.page_body())


def at_once(world, count, *arguments):
    async def together():
        return await asyncio.gather(*(world.request(*arguments) for _ in range(count)))

    return asyncio.run(together())


def test_twenty_starts_at_once_against_a_quota_of_five_make_five(make_world):
    world = make_world(max_watches=5)
    replies = at_once(world, 20, "POST", "/v1/watches", world.page_body())
    assert Counter(reply.status_code for reply in replies) == {201: 5, 429: 15}
    assert len(world.ok("GET", "/v1/watches?status=all")["watches"]) == 5


def test_every_ending_frees_its_place_in_the_quota(make_world):
    world = make_world(max_watches=1)
    world.ok("DELETE", world.watch().path)
    world.watch(firePolicy="once").sees("<p>News</p>")
    world.watch(ttlSeconds=5, intervalSeconds=5)
    assert world.refused(429, "POST", "/v1/watches", world.page_body())["code"] == "limit_reached"
    world.now += 5
    world.watch()


def test_monitors_are_counted_by_person_and_an_organisation_can_have_its_own_quota(make_world):
    world = make_world(max_monitors=1)
    world.monitor("1")
    world.monitor("1", key=world.key("dev"))
    world.refused(429, "POST", "/v1/monitors", {"name": "m", "script": "1"})
    world.service.organisations.update("acme", {"max_monitors": 2})
    world.monitor("1")


def test_a_repeated_start_gives_the_same_reply_for_a_day(world):
    body = world.page_body()
    first = world.ok("POST", "/v1/watches", body, headers={"Idempotency-Key": "k"})
    assert world.ok("POST", "/v1/watches", {"idempotencyKey": "k", **dict(reversed(body.items()))}) == first
    world.refused(409, "POST", "/v1/watches", {**body, "idempotencyKey": "k", "name": "other"})
    assert world.watch(idempotencyKey="k", key=world.key("dev")).ref != first["ref"]
    world.now += DAY + 1
    assert world.watch(idempotencyKey="k").ref != first["ref"]


def test_repeats_at_once_make_one_watch_and_one_first_check(world):
    replies = at_once(world, 5, "POST", "/v1/watches", world.page_body(idempotencyKey="k"))
    assert len({reply.json()["monitor"] for reply in replies}) == 1
    assert len(world.site.requests) == 2


def test_a_refused_start_does_not_use_up_its_idempotency_key(world):
    world.refused(400, "POST", "/v1/monitors", {"name": "m", "script": "(", "idempotencyKey": "k"})
    assert world.monitor("1", idempotencyKey="k").first["ok"]


def test_links_follow_the_request_and_a_host_stays_a_host(world):
    headers = {"Host": "watch.example:8443", "X-Forwarded-Proto": "https"}
    started = world.ok("POST", "/v1/watches", world.page_body(), headers=headers)
    assert started["url"] == f"https://watch.example:8443/m/{started['monitor']}"
    world.refused(400, "POST", "/v1/watches", world.page_body(), headers={"Host": 'x"$(date)'})
