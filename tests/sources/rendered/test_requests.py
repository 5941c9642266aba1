"""What a page in the browser can and cannot send. Every address is one of the test's own sites."""

import json
import os
import shutil
import subprocess
import time

import pytest

from tests.site import Site

BOTH = pytest.mark.parametrize("browser", ["", "chromium"], ids=["lightpanda", "chromium"])
TEXT = {"type": "selector_text", "selector": "#out", "op": "changed"}
EVERY_WAY_OUT = """
<link rel=preconnect href=OTHER><link rel=prefetch href=OTHER><link rel=preload as=fetch href=OTHER>
<link rel=stylesheet href=OTHER><script type=speculationrules>{"prefetch": [{"urls": ["OTHER"]}]}</script>
<img src=OTHER><iframe src=OTHER></iframe><object data=OTHER></object><video src=OTHER></video>
<form method=post action=OTHER></form><script src=OTHER></script>
<script>
const blob = URL.createObjectURL(new Blob(["fetch('OTHER')"], {type: "text/javascript"}));
for (const attempt of [
  () => fetch("OTHER").catch(() => {}),
  () => import("OTHER").catch(() => {}),
  () => new WebSocket("OTHER".replace("http", "ws")),
  () => new EventSource("OTHER"),
  () => new Worker(blob),
  () => navigator.sendBeacon("OTHER"),
  () => open("OTHER"),
  () => document.forms[0].submit(),
]) try { attempt() } catch {}
setTimeout(() => out.append("done"), 300);
</script>
"""


@pytest.fixture
def other():
    with Site() as site:
        yield site


def shown(world, script, **fields):
    """What a script writes with `say`."""
    world.show(f"<h1>Page</h1><p id=out></p><script>const say = (text) => out.append(text); {script}</script>")
    first = world.watch(TEXT, render=True, **fields).first
    return first["error"] or first["conditions"][0]["value"]


def tries_every_way_out(world, other):
    # The address rule permits only the name localhost here, so the other site is forbidden.
    page = EVERY_WAY_OUT.replace("OTHER", other.url("/out"))
    world.show(f"<h1>Page</h1><p id=out></p>{page}")
    done = {"type": "text_contains", "value": "done"}
    first = world.watch(done, url=world.site.url("/page", "localhost"), render=True).first
    assert (first["fired"], other.connections) == (True, [])


@BOTH
@pytest.mark.parametrize("allowed", ["localhost"])
def test_a_page_has_no_way_round_the_address_rule(world, other):
    tries_every_way_out(world, other)


@pytest.fixture
def remote_chromium(tmp_path):
    """A Chromium that is not confined, as a remote one is not."""
    if not shutil.which("chromium"):
        pytest.skip("needs chromium")
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
    flags += " --disable-component-update --disable-sync --no-startup-window --remote-debugging-port=0"
    flags += " --no-sandbox" * (os.geteuid() == 0)
    resolver = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    command = ["chromium", *flags.split(), resolver, f"--user-data-dir={tmp_path}/profile"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        port = tmp_path / "profile/DevToolsActivePort"
        while not (port.exists() and port.read_text()):
            assert process.poll() is None
            time.sleep(0.05)
        yield f"http://127.0.0.1:{port.read_text().split()[0]}"
        process.terminate()


def test_nor_has_it_in_a_remote_browser(make_world, remote_chromium, other):
    tries_every_way_out(make_world(browser=remote_chromium, allow_hosts="localhost"), other)


def test_an_endpoints_token_is_not_shown(make_world, other):
    error = shown(make_world(browser=f"ws://127.0.0.1:{other.port}/?token=hunter2"), "")
    assert error["code"] == "browser_unavailable"
    assert "hunter2" not in error["message"]


def test_only_reads_are_sent(world):
    world.site.serve("/api", '{"data": {"n": 1}}', type="application/json")
    query = {"query": "query N { n }", "operationName": "N", "variables": {}}
    bodies = [query, [query, query], {"query": "mutation { buy }"}, [query, {"query": "mutation { buy }"}], {"n": 1}]
    script = f"""for (const body of {json.dumps(bodies)}) fetch("/api", {{method: "POST", body: JSON.stringify(body)}});
        fetch("/api", {{method: "DELETE"}}); fetch("/api", {{headers: {{"X-HTTP-Method-Override": "DELETE"}}}});"""
    shown(world, script)
    sent = [each for each in world.site.requests if each.path == "/api"]
    assert sorted((each.method, each.body.count(b"query N")) for each in sent) == [("GET", 0), ("POST", 1), ("POST", 2)]
    assert not any(each.headers["X-HTTP-Method-Override"] for each in sent)


@BOTH
def test_a_page_reads_another_origin_only_if_that_allows_it(world, other):
    shared = other.serve("/shared", "shared", headers={"Access-Control-Allow-Origin": "*"})
    private = other.serve("/private", "private")
    bounce = world.site.serve("/bounce", status=302, headers={"Location": private})
    reads = (
        f"{[shared, private, bounce]}.map((url) => fetch(url, {{headers: {{a: 1}}}}).then((r) => r.text(), () => '-'))"
    )
    assert shown(world, f"Promise.all({reads}).then(say)") == "shared,-,-"


def test_the_credential_and_headers_stay_with_the_watched_site(world, other):
    credential = {"name": "shop", "urlPrefix": world.site.url("/"), "type": "bearer", "token": "s3cret-t0ken"}
    urn = world.ok("POST", "/v1/credentials", credential)["urn"]
    world.site.handle("/api", lambda exchange: exchange.reply(exchange.headers["Authorization"] or ""))
    script = f"fetch('{other.url()}'); fetch('/api').then((reply) => reply.text()).then(say)"
    assert shown(world, script, credentialsNodeUrn=urn, headers={"X-Shop": "7"}) == "[redacted]"
    world.advance(60)
    assert {(each.headers["Authorization"], each.headers["X-Shop"]) for each in other.requests} == {(None, None)}
    assert {each.headers["X-Shop"] for each in world.site.requests} == {"7"}

    moved = other.serve("/moved", f"<p id=out>Hi<script>fetch('{world.site.url('/api')}')</script>")
    shown(world, f"location = '{moved}'", credentialsNodeUrn=urn)
    assert (world.site.requests[-1].path, world.site.requests[-1].headers["Authorization"]) == ("/api", None)


def test_the_sites_cookies_go_with_its_data_requests(world):
    world.site.serve("/session", "{}", headers={"Set-Cookie": "visit=42"})
    world.site.handle("/api", lambda exchange: exchange.reply(exchange.headers["Cookie"] or "none"))
    assert shown(world, "fetch('/session').then(() => fetch('/api')).then((r) => r.text()).then(say)") == "visit=42"


@BOTH
def test_the_route_in_a_fragment_and_shadow_roots_are_read(world):
    script = "out.attachShadow({mode: 'open'}).append('é ' + location.hash)"
    assert shown(world, script, url=world.site.url("/page#/pricing")) == "é #/pricing"


def test_a_meta_refresh_is_followed(world):
    world.site.serve("/next", "<p id=out></p><script>out.append('there')</script>")
    world.show("<meta http-equiv=refresh content='0; url=/next'>")
    assert world.watch(TEXT).first["conditions"][0]["value"] == "there"


@pytest.mark.parametrize(
    ("script", "code"),
    [
        ("for (;;);", "too_complex"),
        ("for (let n = 0; n < 400; n++) fetch('/n' + n)", "too_large"),
        ("location = '/page?' + Math.random()", "too_many_redirects"),
    ],
)
def test_a_page_that_goes_too_far_fails_its_check(world, monkeypatch, script, code):
    monkeypatch.setattr("wakewhen.net.browser.engines.CPU_SECONDS", 1)
    assert shown(world, script)["code"] == code
