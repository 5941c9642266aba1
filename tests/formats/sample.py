"""The stored sample of a format. After raising FORMAT, make a new one with: python -m tests.formats.sample"""

import base64
import json
import sqlite3
import zlib
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock

from tests.world import World
from wakewhen.conditions.read import read
from wakewhen.content.page import Page, Validators
from wakewhen.model.limits import DAY
from wakewhen.model.values import digest
from wakewhen.net.http.web import RequestsWeb
from wakewhen.platforms.local.sqlite import SqliteStore
from wakewhen.platforms.local.webhooks import StoredWebhookQueue
from wakewhen.sandbox.workers import Workers
from wakewhen.storage.items import FORMAT

ORIGIN = "https://shop.example"
TOKEN = "a-token-for-the-sample"
SCRIPT = f"""
const {{items}} = tools.web.get({{url: "{ORIGIN}/api"}})
for (const {{id}} of items) if (id > state.last) emit(state.last = id)
"""
PAGE_CONDITIONS = {
    "text": {"type": "content_changed", "selector": "#terms"},
    "value": {"type": "selector_text", "selector": "b", "op": "changed"},
    "peak": {"type": "selector_text", "selector": "b", "op": "dropped", "value": 10},
    "links": {"type": "new_items", "selector": "li"},
    "reported": {"type": "text_contains", "value": "in stock"},
}
API_CONDITIONS = {"json": {"type": "content_changed"}, "ids": {"type": "new_items", "path": "items"}}


class Shop:
    """Stands in for the network under the real use cases, since a stored address cannot follow a loopback port."""

    def __init__(self):
        self.days, self.price, self.items, self.noise = 30, 120, [1, 2], 0
        self.fetches, self.posts = [], []

    def stand_in(self, set_attribute):
        set_attribute(RequestsWeb, "admit", lambda *_: None)
        set_attribute(RequestsWeb, "fetch", self.fetch)
        set_attribute(RequestsWeb, "send", self.send)

    def fetch(self, request):
        self.fetches.append(request)
        if request.url.endswith("/api"):
            body = json.dumps({"price": self.price, "items": [{"id": item} for item in self.items]}) + " " * self.noise
            return Page(request.url, 200, "application/json", body.encode())
        if request.url.endswith("/down"):
            return Page(request.url, 503)
        links = "".join(f'<li><a href="/item/{item}">Item {item}</a></li>' for item in self.items)
        body = f"<p id=terms>Refunds in {self.days} days</p><b>{self.price}</b> In stock{links}<!-- {self.noise} -->"
        validators = Validators(digest(request.url.encode()), digest(body.encode()))
        if validators == request.validators:
            return Page(request.url, 304)
        return Page(request.url, 200, "text/html", body.encode(), validators)

    def send(self, url, headers, body):
        self.posts.append((url, headers, body))
        return Page(url, 204)


def watch_body(path, conditions, **fields):
    listed = [{"id": name, **condition} for name, condition in conditions.items()]
    usual = {"intervalSeconds": 60, "ttlSeconds": DAY, "firePolicy": "every_change"}
    return {"url": ORIGIN + path, "conditions": listed, **usual, **fields}


def page_body(urn):
    fields = {"credentialsNodeUrn": urn, "webhook": {"url": f"{ORIGIN}/hook"}, "idempotencyKey": "first"}
    return watch_body("/page", PAGE_CONDITIONS, note="a note", parentRunId="run-1", **fields)


def _fill(world):
    """What the users of this data were told."""
    member = world.key("dev", app="editor", allow=["tool.*"])
    credential = {"name": "shop", "urlPrefix": ORIGIN, "type": "bearer", "token": TOKEN}
    urn = world.ok("POST", "/v1/credentials", credential, key=member)["urn"]
    world.ok("PUT", "/v1/apps/tracker", {"url": f"{ORIGIN}/mcp", "readOnlyTools": ["read"]})
    world.ok("PUT", "/v1/apps/tracker/credential", {"urn": urn}, key=member)
    world.ok("PUT", "/v1/policies/org", {"allow": ["tool.*"]})
    world.ok("PUT", "/v1/policies/app/editor", {"allow": ["tool.web_poll", "tool.monitor", "tool.web.get"]})
    world.ok("PUT", "/v1/policies/user/guest", {"allow": []})
    world.ok("PUT", "/v1/org", {"allowMonitorWrites": True})

    bodies = {
        "page": page_body(urn),
        "api": watch_body("/api", API_CONDITIONS),
        "failing": watch_body("/down", API_CONDITIONS),
        "paused": watch_body("/api", API_CONDITIONS),
        "done": watch_body("/page", {"now": PAGE_CONDITIONS["reported"]}, firePolicy="once"),
    }
    started = {name: world.ok("POST", "/v1/watches", body, key=member) for name, body in bodies.items()}
    # Content over the cap is kept as a sketch. That of a small page has the same form, and keeps the sample small.
    with (
        mock.patch("wakewhen.conditions.changes.snapshots.pack", return_value=None),
        mock.patch.object(Workers, "read", staticmethod(read)),
    ):
        sketched = watch_body("/page", {"text": {"type": "content_changed"}})
        started["sketched"] = world.ok("POST", "/v1/watches", sketched, key=member)
    monitor = {"name": "new items", "script": SCRIPT, "state": {"last": 1}}
    started["monitor"] = world.ok("POST", "/v1/monitors", monitor, key=member)
    world.ok("POST", f"/v1/watches/{started['paused']['ref']}/pause", key=member)
    world.advance(150)

    # The service stops with work undone: a webhook, the second pass after a key's deletion, and an event to push.
    for ref, seq in world.queued:
        StoredWebhookQueue(*world.core, world.deliverer).add(ref, [seq])
    leaver = world.ok("POST", "/v1/keys", {"user": "leaver"})
    started["revoked"] = world.ok("POST", "/v1/watches", bodies["api"], key=leaver["key"])
    world.service.keys.delete(world.service.callers.authenticate(f"Bearer {world.admin}"), leaver["id"])
    kept = ("ref", "monitor", "webhookSecret")
    watches = {name: {field: reply[field] for field in kept if field in reply} for name, reply in started.items()}
    return {"now": world.now, "admin": world.admin, "member": member, "urn": urn, "watches": watches}


def _serialised(body):
    """Text where it can be, so that the sample can be read."""
    return (
        {"text": body.decode()}
        if body.isascii() and b"\0" not in body
        else {"zlib": base64.b64encode(zlib.compress(body)).decode()}
    )


def body_of(serialised):
    return (
        serialised["text"].encode() if "text" in serialised else zlib.decompress(base64.b64decode(serialised["zlib"]))
    )


def make():
    Shop().stand_in(setattr)
    with TemporaryDirectory() as name, closing(Workers(1)) as workers:
        folder, notices = Path(name), []
        with closing(SqliteStore(folder / "sample.db", notices.append)) as store:
            told = _fill(World(store, notices, folder, workers, None))
        with closing(sqlite3.connect(folder / "sample.db")) as database:
            schema = [sql for (sql,) in database.execute("SELECT sql FROM sqlite_master WHERE sql IS NOT NULL")]
            items = database.execute("SELECT * FROM items ORDER BY part, name").fetchall()
            texts = database.execute("SELECT * FROM texts").fetchall()
            counters = database.execute("SELECT * FROM counters").fetchall()
        lines = [
            {"format": FORMAT, "vaultKey": (folder / "vault.key").read_bytes().hex(), "schema": schema, **told},
            *({"item": [*columns, _serialised(body)]} for *columns, body in items),
            *({"counter": counter} for counter in counters),
            *({"text": text} for text in texts),
        ]
    with (Path(__file__).parent / f"format-{FORMAT}.jsonl").open("x") as sample:
        sample.writelines(json.dumps(line) + "\n" for line in lines)


if __name__ == "__main__":
    make()
