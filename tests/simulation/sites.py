"""The sites that are watched, and the web and sandbox through which the use cases meet them."""

import json
from typing import NamedTuple

from greenlet import getcurrent

from tests.simulation.carriers import Carrier
from wakewhen.conditions.extract import extract
from wakewhen.conditions.read import read
from wakewhen.content.page import Page, Validators
from wakewhen.model.errors import CheckFailed, Failure, ToolError
from wakewhen.model.limits import MINUTE
from wakewhen.model.values import digest
from wakewhen.sandbox.ports import ScriptRun

STOP_PRICE = 62


class Shop(NamedTuple):
    """What a site shows, as facts. The model reads these, and the product reads the bytes made from them."""

    price: int | None = 100
    in_stock: bool = False
    terms: str | None = "terms0"
    story: str = "story0"
    items: tuple[int, ...] = (1, 2, 3)
    noise: int = 0

    def html(self):
        parts = [
            f"<!-- {self.noise} --><h1>A shop</h1><div id=story><p>{self.story}</p></div>",
            "" if self.price is None else f"<b id=price>{self.price}</b>",
            "<button>Buy</button>" * self.in_stock,
            "" if self.terms is None else f"<i id=terms>{self.terms}</i>",
            *(f'<li><a href="/item/{item}">item {item}</a></li>' for item in self.items),
        ]
        return "".join(parts).encode()

    def json(self):
        facts = {**self._asdict(), "in_stock": self.in_stock or None, "items": [{"id": item} for item in self.items]}
        return json.dumps({name: fact for name, fact in facts.items() if fact is not None}).encode()


class Trouble(NamedTuple):
    code: str
    status: int = 0
    retry_after: float | None = None


TROUBLES = [
    Trouble("http_status", 500),
    Trouble("http_status", 404),
    Trouble("http_status", 503, 200),
    Trouble("rate_limited"),
    Trouble("rate_limited", 0, 500),
    Trouble("timeout"),
    Trouble("unreachable"),
    Trouble("blocked"),
]


class Site:
    def __init__(self, chance, is_json, pace):
        self._chance, self._pace, self.is_json = chance, pace, is_json
        self.has_etags = chance.random() < 0.5
        self.shop, self._newest = Shop(), 3
        self._restlessness = chance.choice((0.1, 0.3, 0.8))
        self._trouble, self._down_until = None, 0
        self.receiver_down_until = 0

    def show(self, now):
        """The Shop as it has become, or a Trouble."""
        chance = self._chance
        if chance.random() < self._restlessness:
            self.shop = self.shop._replace(**self._change())
        if now >= self._down_until and chance.random() < 0.02:
            self._trouble = chance.choice(TROUBLES)
            self._down_until = now + chance.choice((0, 0, 5, 60)) * chance.random() * MINUTE * self._pace
            return self._trouble
        return self._trouble if now < self._down_until else self.shop

    def _change(self):
        chance, shop = self._chance, self.shop
        match chance.choice(("price", "price", "in_stock", "terms", "story", "items", "order", "noise")):
            case "price":
                step = chance.choice((-12, -5, 5, 12))
                return {"price": None if chance.random() < 0.15 else min(max((shop.price or 100) + step, 60), 140)}
            case "in_stock":
                return {"in_stock": not shop.in_stock}
            case "terms":
                return {"terms": chance.choice((None, "terms0", "terms1", "terms2"))}
            case "story":
                return {"story": f"story{chance.randrange(3)}"}
            case "items":
                added = range(self._newest + 1, self._newest + 1 + chance.choice((1, 1, 2, 13)))
                self._newest = added[-1]
                return {"items": (*added, *shop.items[:2])}
            case "order":
                return {"items": tuple(chance.sample(range(max(self._newest - 4, 1), self._newest + 1), 3))}
        return {"noise": shop.noise + 1}


class Web(Carrier):
    def __init__(self, run):
        super().__init__(run)
        self.sites = {}

    def admit(self, url):
        pass

    def fetch(self, request):
        site, task = self.sites[request.url], getcurrent()
        self._faults.before()
        task.saw, task.saw_at = site.show(self._loop.now), self._loop.now
        self._faults.hold_up(self._chance.random() ** 8 * 20)
        self._faults.after()
        if isinstance(task.saw, Trouble):
            if task.saw.status:
                return Page(request.url, task.saw.status, retry_after=task.saw.retry_after)
            raise CheckFailed(task.saw.code, "The site is in trouble.", task.saw.retry_after)
        body, media_type = (task.saw.json(), "application/json") if site.is_json else (task.saw.html(), "text/html")
        validators = Validators("url", digest(body)) if site.has_etags else None
        if validators and validators == request.validators:
            return Page(request.url, 304)
        return Page(request.url, 200, media_type, body, validators)

    def send(self, url, headers, body):
        self._faults.before()
        if self._loop.now < self.sites[url].receiver_down_until or self._faults.strikes("refused webhook"):
            return Page(url, 503)
        self._run.ledger.pushed("webhook", json.loads(body))
        self._faults.after()
        return Page(url, 204)

    def is_on_allow_list(self, url):
        return False


class Sandbox(Carrier):
    """The real reader, in this process. A monitor's script is one of two habits and a URL, acted out in Python."""

    extract = staticmethod(extract)

    def validate(self, spec):
        pass

    def read(self, page, spec, marks, load):
        if self._faults.strikes("killed worker"):
            getcurrent().saw = Trouble("too_complex")
            raise CheckFailed("too_complex", "The worker was killed.")
        return read(page, spec, marks, load)

    def run(self, script, state, emits, call, seconds):
        """Emits each item above the last one emitted. Then it throws if there is no price, and stops at a low one."""
        habit, url = script.split()
        self._run.ledger.script_began(url)
        try:
            shop = json.loads(call("web", "get", {"url": url}))
        except CheckFailed as failed:
            return ScriptRun(failure=failed.failure)
        except ToolError as error:
            return ScriptRun() if habit == "catches" else ScriptRun(failure=Failure("script_error", str(error)))
        finally:
            self._run.ledger.script_ended(url)
        if "price" not in shop:
            return ScriptRun(failure=Failure("script_error", "There is no price."))
        last = json.loads(state)["last"]
        new = sorted(item["id"] for item in shop["items"] if item["id"] > last)[:emits]
        saved = json.dumps({"last": new[-1]}).encode() if new else None
        return ScriptRun(new, saved, "cheap" if shop["price"] <= STOP_PRICE else None)
