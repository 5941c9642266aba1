"""The real use cases behind the real HTTP app, with a clock that a test moves and a timer that follows it."""

import asyncio

import httpx2

from wakewhen.api.service import Service
from wakewhen.events.deliver import Deliverer
from wakewhen.events.dispatch import Dispatcher
from wakewhen.events.sweep import Sweeper
from wakewhen.model.settings import Settings
from wakewhen.net.addresses import AddressRule
from wakewhen.net.http.web import RequestsWeb
from wakewhen.net.mcp.apps import McpApps
from wakewhen.platforms.local.notifier import LocalNotifier
from wakewhen.platforms.local.server import LocalApp
from wakewhen.platforms.local.vault import FileVault
from wakewhen.platforms.local.wiring import LogMetrics
from wakewhen.sources.registry import build_sources
from wakewhen.watches.checking.check import Checker
from wakewhen.watches.repository import Watches

MIDNIGHT = 1_798_848_000.0
"""2027-01-02T00:00:00Z"""
BASE = "http://wakewhen.test"


class World:
    """It is its own Timer, Bus and WebhookQueue."""

    def __init__(self, store, notices, folder, sandbox, site, **settings):
        self.store, self.notices, self.site = store, notices, site
        self.now, self.drift = MIDNIGHT, lambda: 0
        self.extra_ticks = set()
        self.schedules, self.published, self.queued = {}, [], []
        self.settings = Settings(
            **{"allow_hosts": "127.0.0.1", "min_interval_seconds": 0, "browser": "off", **settings}
        )
        rule, self.notifier = AddressRule(self.settings.allow_hosts), LocalNotifier()
        shared = {"web": RequestsWeb(rule), "apps": McpApps(rule), "vault": FileVault(folder / "vault.key")}
        self.watches = Watches(store, self.clock)
        self.core = core = (store, self.clock, self.watches)
        sources = build_sources(store, self.clock, self.settings, sandbox=sandbox, **shared)
        self.checker = Checker(self.watches, sources, sandbox, shared["web"], LogMetrics(), self.clock)
        self.ports = {
            "check_runner": self.checker,
            "notifier": self.notifier,
            "is_allowed_host": rule.exempts,
            **shared,
        }
        self.service = Service(*core, self.settings, **self.ports)
        self.dispatcher = Dispatcher(*core, self.notifier, self, self, self, LogMetrics())
        self.sweeper = Sweeper(*core, self.dispatcher)
        self.deliverer = Deliverer(*core, shared["web"], shared["vault"])
        self.app = LocalApp(self.service)
        self.admin = self.service.organisations.create("acme")["key"]

    def clock(self):
        return self.now + self.drift()

    def set(self, ref, timetable, due):
        self.schedules[ref] = (timetable, due)

    def once(self, ref, time):
        self.extra_ticks.add((time, ref))

    def clear(self, ref):
        self.schedules.pop(ref, None)

    def publish(self, events):
        self.published += events

    def add(self, ref, seqs, to=""):
        self.queued += [(ref, seq, to) if to else (ref, seq) for seq in seqs]

    def dispatch(self):
        while self.notices:
            self.dispatcher.dispatch(self.notices.pop(0))

    def advance(self, seconds):
        """Move the clock, ticking every slot on the way."""
        end = self.now + seconds
        while self.schedules:
            ref, (timetable, due) = min(self.schedules.items(), key=lambda entry: entry[1][1])
            if self.extra_ticks and min(self.extra_ticks)[0] <= min(due, end):
                due, ref = min(self.extra_ticks)
                self.extra_ticks.remove((due, ref))
            elif due > end:
                break
            else:
                self.schedules[ref] = (timetable, timetable.time_of(timetable.slot_at(due) + 1))
            self.now = max(self.now, due)
            self.checker.tick(ref, due)
            self.dispatch()
        self.now = end

    async def request(self, method, path, body=None, key=..., headers=None, **options):
        key = self.admin if key is ... else key
        headers = {**({"Authorization": f"Bearer {key}"} if key else {}), **(headers or {})}
        async with httpx2.AsyncClient(transport=httpx2.ASGITransport(self.app), base_url=BASE) as client:
            reply = await client.request(method, path, json=body, headers=headers, **options)
        self.dispatch()
        return reply

    def call(self, *arguments, **options):
        return asyncio.run(self.request(*arguments, **options))

    def ok(self, *arguments, **options):
        reply = self.call(*arguments, **options)
        assert reply.is_success, reply.text
        return reply.json()

    def refused(self, status, *arguments, **options):
        reply = self.call(*arguments, **options)
        assert reply.status_code == status, reply.text
        return reply.json()["error"]

    def key(self, user, **fields):
        return self.ok("POST", "/v1/keys", {"user": user, **fields})["key"]

    def page_body(self, *conditions, **fields):
        """By default, a watch for every change of the site's /page."""
        conditions = [{"id": f"c{n}", **each} for n, each in enumerate(conditions or [{"type": "content_changed"}])]
        usual = {"intervalSeconds": 60, "ttlSeconds": 30 * 86400, "firePolicy": "every_change"}
        return {"url": self.site.url("/page"), "conditions": conditions, **usual, **fields}

    def watch(self, *conditions, key=..., **fields):
        return Handle(self, self.ok("POST", "/v1/watches", self.page_body(*conditions, **fields), key=key), key)

    def monitor(self, script, key=..., **fields):
        body = {"name": "monitor", "script": script.replace("$PAGE", self.site.url("/page")), **fields}
        return Handle(self, self.ok("POST", "/v1/monitors", body, key=key), key)

    def show(self, body, **options):
        self.site.serve("/page", body, **options)


class Handle:
    """A started watch, as its owner deals with it."""

    def __init__(self, world, started, key):
        self.world, self.started, self.key = world, started, key
        self.ref, self.secret, self.first = started["ref"], started["monitor"], started["firstCheck"]
        self.path = f"/v1/watches/{self.ref}"
        self.cursor = 0

    def do(self, action, body=None):
        return self.world.ok("POST", f"{self.path}/{action}", body, key=self.key)

    def summary(self):
        return self.world.ok("GET", self.path, key=self.key)

    def peek(self, after=0):
        return self.world.ok("GET", f"/m/{self.secret}?timeout=0&format=json&after={after}", key=None)

    def news(self):
        """The events since this was last called."""
        waited = self.peek(self.cursor)
        self.cursor = waited["cursor"]
        return waited["events"]

    def kinds(self):
        return [event["kind"] for event in self.news()]

    def sees(self, body, **options):
        """Change the page, check now, and return the events' data."""
        self.world.show(body, **options)
        self.report = self.do("check")
        return [event["data"] for event in self.news()]
