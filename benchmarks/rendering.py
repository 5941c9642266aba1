"""CPU for one check of a page that scripts build, against Chromium driven by Playwright, as the peers do it."""

import json
import multiprocessing
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.util import find_spec
from typing import NamedTuple

import click
import psutil

from benchmarks.processes import Tree, forked
from benchmarks.run import ROOT, Run, against, ms, show, verify
from benchmarks.served import Served, page_watch, served
from wakewhen.content.page import FULL_FETCH_EVERY

PACKAGES = ROOT / ".tools/front-ends/node_modules"
CHANGED_GOAL, UNCHANGED_GOAL = 4, 20
CHROMIUM_FLAGS = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]
CHROMIUM_FLAGS += ["--disable-background-networking", "--disable-component-update"]


class FrontEnd(NamedTuple):
    name: str
    scripts: tuple[str, ...]
    html: str
    selector: str
    """Of the element that shows the version of the data."""


FRONT_ENDS = (
    FrontEnd(
        "No framework",
        (),
        """<div id=app></div><script>fetch("/shop.json").then((reply) => reply.json()).then((shop) => {
        app.innerHTML = `<h1>${shop.title}</h1>` + shop.items.map((item) => `<p>${item}</p>`).join("") })</script>""",
        "h1",
    ),
    FrontEnd(
        "React",
        ("react/umd/react.production.min.js", "react-dom/umd/react-dom.production.min.js"),
        """<div id=app></div><script>const h = React.createElement;
        function Shop() {
          const [shop, setShop] = React.useState();
          React.useEffect(() => void fetch("/shop.json").then((reply) => reply.json()).then(setShop), []);
          return shop ? [h("h1", null, shop.title), shop.items.map((item) => h("p", null, item))] : "Loading...";
        }
        ReactDOM.createRoot(app).render(h(Shop))</script>""",
        "h1",
    ),
    FrontEnd(
        "Vue",
        ("vue/dist/vue.global.prod.js",),
        """<div id=app></div><script>Vue.createApp({
          data: () => ({shop: null}),
          async mounted() { this.shop = await (await fetch("/shop.json")).json() },
          template: `<div v-if=shop><h1>{{shop.title}}</h1><p v-for="item in shop.items">{{item}}</p></div>`,
        }).mount("#app")</script>""",
        "h1",
    ),
    FrontEnd("docsify", ("docsify/dist/docsify.min.js",), "<div id=app></div>", "#main h1"),
    FrontEnd(
        "Swagger UI",
        ("swagger-ui-dist/swagger-ui-bundle.js",),
        """<div id=app></div>
        <script>SwaggerUIBundle({url: "/openapi.json", dom_id: "#app", validatorUrl: null})</script>""",
        ".info .title",
    ),
)


def measure(run: Run) -> None:
    if not find_spec("lightpanda"):
        click.echo("This is left out, since Lightpanda is not installed.")
        return
    usable = [each for each in FRONT_ENDS if all((PACKAGES / script).exists() for script in each.scripts)]
    if len(usable) < len(FRONT_ENDS):
        click.echo("The frameworks are left out, since they are not installed. `make bench` installs them.")
    front_ends, times = usable[:1] if run.quick else usable, run.size(10, 1)
    with _site() as (origin, change):
        urls = [f"{origin}/{FRONT_ENDS.index(each)}" for each in front_ends]
        with served(run, browser=True) as service:
            ours = [_our_costs(service, url, each, times, change) for url, each in zip(urls, front_ends, strict=True)]
        program = shutil.which("chromium") if run.peers else None
        theirs = _chromium_costs(program, urls, front_ends, times) if program else [None] * len(urls)

    rows = []
    for each, (value, content, unchanged), peer in zip(front_ends, ours, theirs, strict=True):
        costs = ((value, CHANGED_GOAL), (content, CHANGED_GOAL), (unchanged, UNCHANGED_GOAL))
        cells = [f"{ms(cost)}, ×{against(peer / cost, goal, True)}" if peer else ms(cost) for cost, goal in costs]
        rows.append([each.name, ms(peer) if peer else "", *cells])
    headings = ["CPU ms a check", "Chromium", "A value changed", "The content changed", "Unchanged"]
    show(f"Rendered pages. The goals are {CHANGED_GOAL}× cheaper, and {UNCHANGED_GOAL}× if unchanged.", headings, rows)


def _our_costs(
    service: Served, url: str, front_end: FrontEnd, times: int, change: Callable[[], None]
) -> tuple[float, float, float]:
    """`content_changed` renders twice to confirm a change. The unchanged checks include their one full render."""
    value = {"id": "title", "type": "selector_text", "selector": front_end.selector, "op": "changed"}
    by_value, by_content = service.start([page_watch(url, 180) | {"conditions": [value]}, page_watch(url, 180)])

    def cost(ref: str, checks: int, changes: bool) -> float:
        began = service.tree.cpu()
        for _ in range(checks):
            if changes:
                change()
            report = service.call("POST", f"/v1/watches/{ref}/check")
            verify(report.get("rendered") and report["fired"] == changes, f"a check sees what is there ({report})")
        return (service.tree.cpu() - began) / checks

    unchanged = cost(by_value["ref"], FULL_FETCH_EVERY, False)
    costs = cost(by_value["ref"], times, True), cost(by_content["ref"], times, True), unchanged
    for each in (by_value, by_content):
        service.call("DELETE", f"/v1/watches/{each['ref']}")
    return costs


def _chromium_costs(program: str, urls: list[str], front_ends: list[FrontEnd], times: int) -> list[float | None]:
    """The browser is kept running, and its start is not counted. Each check has a new context."""
    from playwright.sync_api import sync_playwright

    others = psutil.Process().children()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=program, args=CHROMIUM_FLAGS, chromium_sandbox=os.geteuid() != 0
        )
        (driver,) = (Tree(each.pid) for each in psutil.Process().children() if each not in others)

        def cost(url: str, selector: str, checks: int) -> float:
            began = driver.cpu()
            for _ in range(checks):
                with browser.new_context() as context:
                    page = context.new_page()
                    page.goto(url)
                    page.wait_for_selector(selector, state="attached")
                    verify("Version" in page.content(), "Chromium shows the data")
            return (driver.cpu() - began) / checks

        cost(urls[0], front_ends[0].selector, 3)
        return [cost(url, each.selector, times) for url, each in zip(urls, front_ends, strict=True)]


def _body(path: str, version: int) -> tuple[str, bytes]:
    title, items = f"Version {version} of the shop", [f"Lamp number {n}" for n in range(50)]
    if path.endswith(".js"):
        return "text/javascript", (PACKAGES / path[1:]).read_bytes()
    if path == "/shop.json":
        return "application/json", json.dumps({"title": title, "items": items}).encode()
    if path == "/openapi.json":
        paths = {f"/lamps/{n}": {"get": {"summary": item, "responses": {}}} for n, item in enumerate(items[:10])}
        info = {"title": title, "version": "1"}
        return "application/json", json.dumps({"openapi": "3.0.0", "info": info, "paths": paths}).encode()
    if path.endswith(".md"):
        return "text/markdown", "\n\n".join([f"# {title}", *items]).encode()
    if path[1:].isdigit():
        front_end = FRONT_ENDS[int(path[1:])]
        settings = "<script>window.$docsify = {basePath: '/'}</script>"
        scripts = "".join(f"<script src=/{script}></script>" for script in front_end.scripts)
        return "text/html", f"<!doctype html><body>{settings}{scripts}{front_end.html}".encode()
    return "text/plain", b""


@contextmanager
def _site() -> Iterator[tuple[str, Callable[[], None]]]:
    """Yield its address, and a function that changes its data. Only scripts have an ETag."""
    version = multiprocessing.get_context("fork").Value("i", 1)

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self) -> None:
            is_cached = "If-None-Match" in self.headers
            media_type, body = ("", b"") if is_cached else _body(self.path, version.value)
            self.send_response_only(304 if is_cached else 200)
            if self.path.endswith(".js"):
                self.send_header("ETag", '"1"')
            self.send_header("Content-Type", f"{media_type}; charset=utf-8")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    def change() -> None:
        version.value += 1

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server, forked(server.serve_forever):
        yield f"http://127.0.0.1:{server.server_port}", change
