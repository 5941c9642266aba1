"""The deployed stack, from outside."""

import asyncio
import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from standardwebhooks import Webhook

from tests.app_server import AppServer
from tests.content.test_pdf import pdf
from tests.dynamo import ROOT
from tests.platforms.aws.agent import use_every_kind_of_watch
from tests.platforms.aws.scenarios import SCENARIOS, mcp_result
from tests.stack.emulator import STACK, eventually, wakewhen
from wakewhen.api.service import Service
from wakewhen.model.errors import Refusal
from wakewhen.model.requests import parse
from wakewhen.model.settings import Settings
from wakewhen.platforms.aws.stack import open_stack
from wakewhen.sources.outcomes import Ran
from wakewhen.watches.repository import Watches
from wakewhen.watches.starting.requests import MonitorRequest

IN_STOCK = [{"id": "stock", "type": "text_contains", "value": "In stock"}]
TIMINGS = {
    "whole": {"intervalSeconds": 60},
    "part": {"intervalSeconds": 20},
    "cron": {"intervalSeconds": None, "schedule": {"cron": "* * * * *"}},
}


@pytest.fixture(scope="module")
def api(organisation):
    return organisation("acme")


@pytest.fixture(scope="module")
def other_api(organisation):
    """An organisation with an inbox and quotas that the slow watches do not share."""
    return organisation("other")


@pytest.fixture(scope="module")
def runs(aws, stack):
    """From an event's id to the run that the example agent made of it, if any."""
    parameters = {"BusName": stack["Bus"], "Organisation": "acme"}
    table = aws.deploy("agent", ROOT / "examples/eventbridge-agent/template.yaml", parameters)["Runs"]
    return lambda name: aws.client("dynamodb").get_item(TableName=table, Key={"runId": {"S": name}}).get("Item")


@pytest.fixture(scope="module")
def schedule(aws, stack):
    """From a watch to its schedule, if it has one."""
    scheduler = aws.client("scheduler")

    def find(watch):
        try:
            return scheduler.get_schedule(Name=watch["ref"], GroupName=stack["Schedules"])
        except scheduler.exceptions.ResourceNotFoundException:
            return None

    return find


def start(api, url, **more):
    body = {"url": url, "conditions": IN_STOCK, "intervalSeconds": 60, "ttlSeconds": 900, **more}
    return api.call("POST", "/v1/watches", body)


@pytest.fixture(scope="module", autouse=True)
def slow(api, site, schedule, runs):
    """The watches that take minutes, started first so that they run while the other tests do."""

    def restocked_once_scheduled(name, **timing):
        """Ticks before a schedule's own are queued without it, so the page changes only when those are over."""
        change = [float("inf")]
        url = site.handle(f"/{name}", lambda ask: ask.reply("In stock" if time.time() > change[0] else "Sold out"))
        watch = start(api, url, parentRunId="run-77", note="buy one", **timing)
        lead = 0 if name == "cron" else 60
        change[0] = eventually(lambda: schedule(watch))["StartDate"].timestamp() + lead
        return watch

    watches = {name: restocked_once_scheduled(name, **timing) for name, timing in TIMINGS.items()}
    watches["expiring"] = start(api, site.serve("/never", "Sold out"), intervalSeconds=40, ttlSeconds=45)
    eventually(lambda: schedule(watches["expiring"]))
    return watches


def test_pausing_and_cancelling_remove_the_schedule(api, site, schedule):
    watch = start(api, site.url("/never"), intervalSeconds=7200, ttlSeconds=9000)
    path = f"/v1/watches/{watch['ref']}"
    assert watch["url"].endswith(f"/prod/m/{watch['monitor']}")
    assert eventually(lambda: schedule(watch))["ScheduleExpression"] == "rate(120 minutes)"
    assert api.request("GET", f"/m/{watch['monitor']}?timeout=1").status_code == 204
    api.call("POST", f"{path}/pause")
    eventually(lambda: not schedule(watch))
    api.call("POST", f"{path}/resume")
    eventually(lambda: schedule(watch))
    api.call("DELETE", path)
    eventually(lambda: not schedule(watch))
    ended = api.request("GET", f"/m/{watch['monitor']}/stream")
    assert (ended.status_code, ended.text) == (200, "stopped: cancelled\n")
    assert api.request("GET", f"/m/{watch['monitor']}").status_code == 410


def test_a_monitor_reads_an_app_on_its_timer(api):
    script = "const {build} = tools.ci.read({}); if (build === 'done') { emit({build}); stop('finished') }"
    with AppServer() as app:
        app.value = {"build": "running"}
        api.call("PUT", "/v1/apps/ci", {"url": app.url})
        monitor = api.call("POST", "/v1/monitors", {"name": "build", "script": script, "interval": 4})
        assert (monitor["firstCheck"]["ok"], monitor["firstCheck"]["emitted"]) == (True, 0)
        app.value = {"build": "done"}
        assert [event["data"] for event in api.events(monitor)] == [{"build": "done"}]


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_a_scenario_works(other_api, site, scenario):
    scenario(other_api, site, eventually)


def test_a_subscriber_to_mcp_events_gets_a_signed_webhook(other_api, site, receiver):
    with receiver:
        mcp_result(other_api, "events/subscribe", delivery=receiver.delivery())
        event_id = f"{start(other_api, site.serve('/stocked', 'In stock'))['ref']}:1"
        eventually(lambda: event_id in [body.get("eventId") for body in receiver.bodies()])
        mcp_result(other_api, "events/unsubscribe", delivery={"url": receiver.hook})
    assert all(Webhook(receiver.secret).verify(each.body, dict(each.headers)) for each in receiver.requests)


def test_rendering_is_refused_without_a_remote_browser(api, site):
    body = {
        "url": site.url("/never"),
        "render": True,
        "conditions": IN_STOCK,
        "intervalSeconds": 300,
        "ttlSeconds": 900,
    }
    reply = api.request("POST", "/v1/watches", body)
    error = reply.json()["error"]
    assert (reply.status_code, error["field"]) == (400, "render")
    assert "BrowserEndpoint" in error["message"]


def test_the_layer_reads_a_pdf(api, site):
    url = site.serve("/stock.pdf", pdf(["In stock"]), type="application/pdf")
    assert start(api, url)["firstCheck"]["fired"]


def test_a_credential_opens_a_private_page(api, site):
    def private(ask):
        ask.reply(*(("In stock",) if ask.headers["Authorization"] == "Bearer open-sesame" else ("Log in", 401)))

    url = site.handle("/private/lamp", private)
    credential = {"name": "shop", "urlPrefix": site.url("/private"), "type": "bearer", "token": "open-sesame"}
    urn = api.call("POST", "/v1/credentials", credential)["urn"]
    assert start(api, url, credentialsNodeUrn=urn)["firstCheck"]["fired"]


def test_a_webhook_is_tried_until_it_is_taken(api, site):
    posts = []

    def receiver(ask):
        posts.append((ask.body, dict(ask.headers)))
        ask.reply("", 503 if len(posts) < 3 else 200)

    watch = start(api, site.serve("/stocked", "In stock"), webhook={"url": site.handle("/hook", receiver)})
    eventually(lambda: len(posts) >= 3)
    assert {Webhook(watch["webhookSecret"]).verify(*post)["id"] for post in posts} == {f"{watch['ref']}:1"}


def test_the_official_mcp_client_works_through_the_gateway(api, site):
    asyncio.run(use_every_kind_of_watch(f"{api.url}/mcp", site.serve("/stocked", "In stock"), headers=api.headers))


def test_twenty_starts_at_once_make_the_five_that_the_quota_allows(organisation):
    """In this process, so that all twenty can be held after their first checks and let go at the table together."""
    api, together = organisation("rush"), threading.Barrier(20)

    class CheckRunner:
        def first_check(self, definition, preview):
            together.wait(60)
            return Ran()

    unused = dict.fromkeys(("notifier", "vault", "web", "apps", "is_allowed_host"))
    store = open_stack(STACK)[0]
    service = Service(store, time.time, Watches(store, time.time), Settings(), check_runner=CheckRunner(), **unused)
    caller = service.callers.authenticate(api.headers["Authorization"])
    request = parse(MonitorRequest, {"name": "rush", "script": "1", "interval": 3600})

    def try_start(_):
        try:
            return service.starter.start(caller, request, api.url)["status"]
        except Refusal as refusal:
            return refusal.code

    with ThreadPoolExecutor(20) as pool:
        assert sorted(pool.map(try_start, range(20))) == ["active"] * 5 + ["limit_reached"] * 15
    assert len(api.call("GET", "/v1/watches")["watches"]) == 5
    assert api.request("POST", "/v1/monitors", {"name": "sixth", "script": "1"}).status_code == 429


def test_the_doctor_finds_no_fault_but_the_buffered_mode(aws, api, tmp_path):
    url = f"{aws.url}/_aws/execute-api/{api.gateway}/prod"
    report = wakewhen("doctor", "--json", folder=tmp_path, WAKEWHEN_URL=url, WAKEWHEN_API_KEY=api.key)
    steps = {step["step"]: step for step in map(json.loads, report.splitlines())}
    assert [steps[name]["outcome"] for name in ("quota", "fire", "204", "keep-alive", "timer", "mcp")] == ["ok"] * 6
    assert "ResponseMode=streaming" in steps["long wait"]["detail"]


def test_the_sweep_expires_a_watch_that_nobody_reads(slow, schedule, runs):
    eventually(lambda: not schedule(slow["expiring"]), 180)
    assert "poll.expired" in eventually(lambda: runs(f"{slow['expiring']['ref']}:1"))["prompt"]["S"]


@pytest.mark.parametrize("timing", TIMINGS)
def test_a_schedule_wakes_a_waiter_and_an_agent_on_the_bus(api, slow, schedule, runs, timing):
    (event,) = api.events(slow[timing], 300)
    assert (event["kind"], event["data"]["excerpt"]) == ("poll.triggered", "In stock")
    run = eventually(lambda: runs(event["id"]))
    assert (run["parentRunId"], run["note"]) == ({"S": "run-77"}, {"S": "buy one"})
    assert "In stock" in run["prompt"]["S"]
    eventually(lambda: not schedule(slow[timing]))


def test_the_logs_hold_metrics_and_no_error_secret_or_page(aws, stack, api, slow):
    pages = aws.client("logs").get_paginator("filter_log_events").paginate(logGroupName=stack["Logs"])
    logs = "\n".join(event["message"] for page in pages for event in page["events"])
    assert [metric for metric in ("Checks", "Triggers", "DeliveryLag") if f'"{metric}"' not in logs] == []
    unwanted = ("ERROR", "Traceback", "In stock", "open-sesame", api.key, slow["whole"]["monitor"])
    assert [line for line in logs.splitlines() if any(text in line for text in unwanted)] == []


def test_the_dashboard_is_json(aws, stack):
    body = aws.client("cloudwatch").get_dashboard(DashboardName=stack["Dashboard"])["DashboardBody"]
    assert {widget["type"] for widget in json.loads(body)["widgets"]} == {"alarm", "metric", "log"}
