"""Data that was stored earlier is opened and carried on with; data of a newer format is refused."""

import json
import sqlite3
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from tests.dynamo import TABLE, dynamo_store
from tests.formats.sample import ORIGIN, TOKEN, Shop, body_of, page_body
from tests.served import eventually
from tests.world import Handle, World
from wakewhen.events.destinations.webhook import signed
from wakewhen.platforms.local.sqlite import SqliteStore
from wakewhen.platforms.local.webhooks import StoredWebhookQueue
from wakewhen.storage.items import FORMAT, NewerFormat


class Sample:
    def __init__(self, version):
        self.told, *lines = map(
            json.loads, (Path(__file__).parent / f"format-{version}.jsonl").read_text().splitlines()
        )
        self.items = [(*line["item"][:-1], body_of(line["item"][-1])) for line in lines if "item" in line]
        self.counters = [line["counter"] for line in lines if "counter" in line]
        self.texts = [line["text"] for line in lines if "text" in line]


@pytest.fixture(params=range(1, FORMAT + 1), ids="format {}".format)
def sample(request):
    return Sample(request.param)


on_both_stores = pytest.mark.parametrize("store", ["sqlite", "dynamo"])


def load_sqlite(sample, path, version):
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript(";".join([*sample.told["schema"], f"PRAGMA user_version = {version}"]))
        database.executemany("INSERT INTO items VALUES (?, ?, ?, ?, ?, ?, ?)", sample.items)
        database.executemany("INSERT INTO counters VALUES (?, ?, ?, ?)", sample.counters)
        for text in sample.texts:
            database.execute("INSERT INTO texts VALUES (?, ?, ?)", text)


def load_dynamo(sample, client, version):
    """The rows are spelled here and not by the adapter, so that a change in its spelling shows."""
    rows = [dict(zip("pnstldb", item, strict=True)) for item in sample.items]
    rows += [{"p": f"{part}#count", "n": name, "c": value, "t": ttl} for part, name, value, ttl in sample.counters]
    types = {str: "S", bytes: "B", int: "N", float: "N"}
    for row in rows:
        typed = {
            name: {types[type(value)]: value if isinstance(value, bytes) else str(value)}
            for name, value in {**row, "f": version}.items()
            if value is not None
        }
        client.put_item(TableName=TABLE, Item=typed)


@pytest.fixture
def shop(monkeypatch):
    shop = Shop()
    shop.stand_in(monkeypatch.setattr)
    return shop


@pytest.fixture
def reopen(sample, tmp_path, shared_workers, shop, monkeypatch):
    """The sample under a service that has just started, and its watches by name."""
    monkeypatch.setattr(
        "wakewhen.accounts.organisations.Organisations.create", lambda *_: {"key": sample.told["admin"]}
    )
    (tmp_path / "vault.key").write_bytes(bytes.fromhex(sample.told["vaultKey"]))
    with ExitStack() as exits:

        def reopened(store, version=sample.told["format"]):
            notices = []
            if store == "dynamo":
                opened = exits.enter_context(dynamo_store(notices.append))
                load_dynamo(sample, opened.client, version)
            else:
                load_sqlite(sample, tmp_path / "sample.db", version)
                opened = exits.enter_context(closing(SqliteStore(tmp_path / "sample.db", notices.append)))
            world = World(opened, notices, tmp_path, shared_workers, None)
            world.now = sample.told["now"]
            watches = sample.told["watches"].items()
            return world, {
                name: Handle(world, {**told, "firstCheck": None}, sample.told["member"]) for name, told in watches
            }

        yield reopened


@on_both_stores
def test_watches_carry_on_from_their_stored_baselines(sample, reopen, shop, store):
    world, watches = reopen(store)
    page, api, monitor = watches["page"], watches["api"], watches["monitor"]
    assert {name: (watch.peek()["status"], watch.kinds()) for name, watch in watches.items()} == {
        "page": ("active", ["poll.triggered"]),
        "api": ("active", []),
        "failing": ("active", ["poll.failed"]),
        "paused": ("paused", []),
        "done": ("done", ["poll.triggered"]),
        "sketched": ("active", []),
        "monitor": ("active", ["poll.triggered"]),
        "revoked": ("cancelled", ["poll.failed"]),
    }
    world.sweeper.restart()
    world.dispatch()
    inbox = world.ok("GET", "/v1/inbox?after=0&timeout=0", key=sample.told["member"])["events"]
    # Of format 1, only the events of live watches are filed.
    filed = ["page", "monitor", "failing", *(["done"] if sample.told["format"] > 1 else [])]
    assert sorted(event["id"] for event in inbox) == sorted(f"{watches[name].ref}:1" for name in filed)
    assert [event["jobId"] for event in world.published] == [watches["revoked"].ref]
    assert set(world.schedules) == {watches[name].ref for name in ("page", "api", "failing", "sketched", "monitor")}

    # The same bytes, and then other bytes that say the same, so that every baseline is consulted.
    for shop.noise in (0, 1):
        world.advance(60)
        assert page.news() == api.news() == monitor.news() == watches["sketched"].news() == []
    first = next(fetch for fetch in shop.fetches if fetch.secret)
    assert first.secret.value == f"Bearer {TOKEN}"

    shop.days, shop.price, shop.items = 14, 99, [1, 2, 3]
    world.advance(60)
    (event,) = page.news()
    assert (event["seq"], event["note"], event["run"]["parentRunId"]) == (2, "a note", "run-1")
    assert event["data"]["matched"] == [
        {"id": "text", "added": ["Refunds in 14 days"], "removed": ["Refunds in 30 days"]},
        {"id": "value", "value": "99", "previous": "120"},
        {"id": "peak", "value": 99, "previous": 120},
        {"id": "links", "added": [{"text": "Item 3", "url": f"{ORIGIN}/item/3"}], "addedCount": 1},
        {"id": "reported", "value": True, "previous": True},
    ]
    (text,) = watches["sketched"].news()[0]["data"]["matched"]
    assert (text["added"][0], text["removed"][0]) == ("Refunds in 14 days", "Refunds in 30 days")
    whole, ids = api.news()[0]["data"]["matched"]
    assert {"path": "price", "previous": 120, "value": 99} in whole["changes"]
    assert ids["added"] == [{"id": 3}]
    assert [event["data"] for event in monitor.news()] == [3]


@on_both_stores
def test_keys_policies_and_unfinished_work_carry_on(sample, reopen, shop, store):
    world, watches = reopen(store)
    member, page = sample.told["member"], watches["page"]
    me = world.ok("GET", "/v1/whoami", key=member)
    assert (list(me["policies"]), me["org"]["allowMonitorWrites"]) == (["organisation", "client app", "key"], True)
    assert len(world.ok("GET", "/v1/policies")["policies"]) == 3
    (app,) = world.ok("GET", "/v1/apps", key=member)["apps"]
    assert (app["name"], app["readOnlyTools"], app["credential"]) == ("tracker", ["read"], sample.told["urn"])
    assert world.ok("GET", "/v1/audit")["records"][0]["action"] == "key.delete"
    assert len(world.ok("GET", "/v1/watches?status=all&q=shop.example")["watches"]) == len(watches) - 1
    assert len(world.ok("GET", "/v1/watches?status=all")["watches"]) == len(watches)
    assert world.ok("POST", "/v1/watches", page_body(sample.told["urn"]), key=member)["monitor"] == page.secret

    world.service.organisations.update("acme", {"max_watches": 5})
    world.refused(429, "POST", "/v1/watches", {**page_body(sample.told["urn"]), "idempotencyKey": None}, key=member)
    world.now += 60
    world.sweeper.sweep()
    assert not world.store.query("o#acme", "revoked#")

    webhooks = StoredWebhookQueue(*world.core, world.deliverer)
    webhooks.start()
    try:
        eventually(lambda: not world.store.query(f"d#{page.ref}"))
    finally:
        webhooks.stop()
    ((url, headers, body),) = shop.posts
    assert (url, headers) == (
        f"{ORIGIN}/hook",
        signed(page.started["webhookSecret"], f"{page.ref}:1", body, world.now)[0],
    )


def test_a_newer_sqlite_file_is_refused_and_left_as_it_is(sample, tmp_path):
    path = tmp_path / "newer.db"
    load_sqlite(sample, path, FORMAT + 1)
    before = path.read_bytes()
    with pytest.raises(NewerFormat, match=f"in format {FORMAT + 1}, .* up to {FORMAT}. Upgrade wakewhen"):
        SqliteStore(path)
    assert path.read_bytes() == before


def test_newer_dynamodb_items_are_refused_and_left_as_they_are(sample, reopen):
    world, watches = reopen("dynamo", FORMAT + 1)
    before = world.store.client.scan(TableName=TABLE)["Items"]
    for path in ("/v1/watches", f"/m/{watches['page'].secret}"):
        assert "Upgrade wakewhen" in world.refused(503, "GET", path)["message"]
    for work in (lambda: world.checker.tick(watches["page"].ref, world.now), world.sweeper.restart):
        with pytest.raises(NewerFormat):
            work()
    assert world.store.client.scan(TableName=TABLE)["Items"] == before
