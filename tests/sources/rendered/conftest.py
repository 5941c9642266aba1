"""A world with a browser, and a small shop whose page is built by its script."""

import json
import shutil
from importlib.util import find_spec

import pytest

SHOP = """<div id=root></div><script src=/shop.js></script>"""
SCRIPT = """
root.innerHTML = "<h1>Lamp</h1><p>Loading…</p>";
fetch("/api/lamp").then((reply) => reply.json()).then(
  (lamp) => (root.innerHTML = `<h1>Lamp</h1><p class=price>$${lamp.price.toFixed(2)}<p class=stock>${lamp.stock}`),
  () => (root.innerHTML = "<h1>Lamp</h1><p>No offers"),
);
"""


class Shop:
    def __init__(self, world):
        self.world, self.site = world, world.site
        world.show(SHOP, headers={"ETag": '"page"'})
        self.site.serve("/shop.js", SCRIPT, type="text/javascript; charset=utf-8", headers={"ETag": '"script"'})
        self.offer(100)

    def offer(self, price, stock="Sold out", **more):
        self.site.serve("/api/lamp", json.dumps({"price": price, "stock": stock, **more}), type="application/json")


@pytest.fixture
def browser():
    """The setting that chooses the browser. A test can parametrize it."""
    return ""


@pytest.fixture
def allowed():
    return "127.0.0.1"


@pytest.fixture
def world(make_world, browser, allowed):
    if browser in ("", "chromium") and not (shutil.which(browser) if browser else find_spec("lightpanda")):
        pytest.skip(f"needs {browser or 'lightpanda'}")
    return make_world(browser=browser, allow_hosts=allowed)


@pytest.fixture
def shop(world):
    return Shop(world)


@pytest.fixture
def renders(monkeypatch):
    """The addresses that have been opened in the browser."""
    from wakewhen.net.browser import tab

    opened, render = [], tab.render
    monkeypatch.setattr(tab, "render", lambda name, url, *rest: opened.append(url) or render(name, url, *rest))
    return opened


@pytest.fixture
def impatient(monkeypatch):
    """Shortens the wait for a page that never finishes loading."""
    monkeypatch.setattr("wakewhen.net.browser.tab.LOADING_SECONDS", 0.5)
    monkeypatch.setattr("wakewhen.net.browser.tab.TIMER_SECONDS", 0.5)
