"""Whole life cycles through the Lambda handlers, each held to its role."""

import asyncio
import json
import re
from unittest import mock

import httpx2
import pytest
from standardwebhooks import Webhook

from tests.app_server import AppServer
from tests.dynamo import template
from tests.platforms.aws.account import HOST, proxy_event, route_of
from tests.platforms.aws.agent import use_every_kind_of_watch
from tests.platforms.aws.scenarios import SCENARIOS
from wakewhen.model.settings import Settings
from wakewhen.platforms.aws.clients import client
from wakewhen.platforms.aws.notifier import RowNotifier
from wakewhen.platforms.aws.queues import SqsWebhookQueue
from wakewhen.storage.items import PENDING, StoreUnavailable


def on_the_bus(account):
    return [(entry["DetailType"], json.loads(entry["Detail"])["id"]) for entry in account.sent("PutEvents")]


def test_a_schedule_fires_a_watch_and_goes_when_it_is_done(account, site, start):
    watch = start()
    assert watch["url"] == f"https://{HOST}/prod/m/{watch['monitor']}"
    account.dispatch()
    assert account.schedules()[watch["ref"]]["ScheduleExpression"] == "rate(10 minutes)"
    site.serve("/lamp", "In stock")
    account.fire(watch)
    with RowNotifier(account.store, account.clock).listen([watch["ref"]], 60, 5) as listener:
        assert account.dispatch() == []
        asyncio.run(asyncio.wait_for(listener.wait(60), 30))
    assert account.request("GET", f"/m/{watch['monitor']}")["body"].endswith("next 1\n")
    assert on_the_bus(account) == [("poll.triggered", f"{watch['ref']}:1")]
    assert account.schedules() == {}
    assert all(item.ttl for item in account.store.query(f"w#{watch['ref']}"))


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_a_scenario_needs_no_right_that_its_roles_lack(account, site, scenario):
    def until(look):
        assert account.dispatch() == []
        for message in client("sqs").receive_message(QueueUrl=account.names["Webhooks"]).get("Messages", []):
            record = {"body": message["Body"], "attributes": {"ApproximateReceiveCount": "1"}}
            assert account.invoke("deliver", {"Records": [record]})["batchItemFailures"] == []
        assert look()

    scenario(account, site, until)


def test_a_site_s_request_to_slow_down_reaches_its_other_watches(account, site, start):
    watch, sibling = start(), start(url=site.serve("/sibling", "Sold out"))
    account.dispatch()
    site.serve("/lamp", status=429, headers={"Retry-After": "600"})
    account.fire(watch)
    account.fire(sibling)
    assert [request.path for request in site.requests].count("/sibling") == 1


def test_a_waiter_leaves_no_rows(account, start):
    watch = start()
    assert account.request("GET", f"/m/{watch['monitor']}?timeout=0.1")["statusCode"] == 204
    assert [row for row in client("dynamodb").scan(TableName="wakewhen")["Items"] if row["p"]["S"][0] == "b"] == []


@pytest.mark.parametrize("finder", ["wait", "check", "sweep", "api"])
def test_any_function_may_commit_an_expiry_that_it_finds(account, start, finder):
    watch = start(ttlSeconds=60)
    account.dispatch()
    account.advance(61)
    {
        "wait": lambda: account.request("GET", f"/m/{watch['monitor']}"),
        "check": lambda: account.fire(watch),
        "sweep": lambda: account.invoke("sweep", {}),
        "api": lambda: account.call("GET", "/v1/watches"),
    }[finder]()
    account.dispatch()
    assert (on_the_bus(account), account.schedules()) == ([("poll.expired", f"{watch['ref']}:1")], {})


def test_the_sweep_pushes_what_the_stream_dropped(account, site, start):
    site.serve("/lamp", "In stock")
    watch = start()
    account.advance(60)
    account.invoke("sweep", {})
    assert on_the_bus(account) == [("poll.triggered", f"{watch['ref']}:1")]
    assert account.store.due(PENDING, account.clock()) == []


@pytest.mark.parametrize("loss", ["deleted", "disabled"])
def test_the_sweep_brings_back_a_lost_schedule(account, start, loss):
    watch = start()
    account.dispatch()
    schedule = account.schedules()[watch["ref"]]
    if loss == "deleted":
        client("scheduler").delete_schedule(Name=watch["ref"], GroupName="wakewhen")
    else:
        kept = {name: schedule[name] for name in ("Name", "GroupName", "ScheduleExpression", "FlexibleTimeWindow")}
        client("scheduler").update_schedule(**kept, Target=schedule["Target"], State="DISABLED")
    account.advance(300)
    for _ in range(16):
        account.advance(60)
        account.invoke("sweep", {})
    assert account.schedules()[watch["ref"]]["State"] == "ENABLED"


def test_the_sweep_finishes_the_deletion_of_a_key(account, start):
    admin, member = account.key, account.call("POST", "/v1/keys", {"user": "member"})
    account.key = member["key"]
    watch = start()
    account.key = admin
    with mock.patch("wakewhen.watches.managing.revocation.REVOKING_SECONDS", -1):
        account.call("DELETE", f"/v1/keys/{member['id']}")
    account.advance(60)
    account.invoke("sweep", {})
    assert account.call("GET", f"/v1/watches/{watch['ref']}")["reason"] == "access revoked"


def test_an_outbox_entry_that_fails_holds_up_no_other(account, site, start, capsys):
    site.serve("/lamp", "In stock")
    first, second = start(webhook={"url": site.url("/hook")}), start()
    sequence = account.stream[0]["dynamodb"]["SequenceNumber"]
    with mock.patch.object(SqsWebhookQueue, "add", side_effect=StoreUnavailable):
        assert account.dispatch() == [{"itemIdentifier": sequence}]
    assert [address.partition for address in account.store.due(PENDING, account.clock())] == [f"w#{first['ref']}"]
    assert ("poll.triggered", f"{second['ref']}:1") in on_the_bus(account)
    assert '"Faults":[1.0]' in capsys.readouterr().out


def test_a_webhook_is_postponed_for_longer_each_time_until_it_is_taken(account, site, start, capsys):
    account.advance(-3600)
    site.serve("/lamp", "In stock")
    watch = start(webhook={"url": site.serve("/hook", status=503)})
    account.dispatch()
    (message,) = client("sqs").receive_message(QueueUrl=account.names["Webhooks"])["Messages"]

    def deliver(count):
        record = {"messageId": "1", "receiptHandle": message["ReceiptHandle"], "body": message["Body"]}
        record["attributes"] = {"ApproximateReceiveCount": str(count)}
        return account.invoke("deliver", {"Records": [record]})["batchItemFailures"]

    assert [deliver(count) for count in (1, 2, 30)] == [[{"itemIdentifier": "1"}]] * 3
    pauses = [call.request["VisibilityTimeout"] for call in account.calls if "Visibility" in call.operation]
    assert pauses[0] < pauses[1] < 10 < pauses[2] <= 3600
    assert "Faults" not in capsys.readouterr().out
    site.serve("/hook")
    account.advance(3600)
    assert deliver(31) == []
    post = site.requests[-1]
    assert Webhook(watch["webhookSecret"]).verify(post.body, dict(post.headers))["id"] == f"{watch['ref']}:1"


def test_a_monitor_calls_an_app_with_a_credential(account):
    with AppServer() as app:
        credential = {"name": "ci", "urlPrefix": app.url, "type": "bearer", "token": "open-sesame"}
        urn = account.call("POST", "/v1/credentials", credential)["urn"]
        account.call("PUT", "/v1/apps/ci", {"url": app.url, "sharedCredential": urn})
        body = {"name": "build", "script": "tools.ci.read({}); emit(state.n = (state.n || 0) + 1)"}
        monitor = account.call("POST", "/v1/monitors", body | {"idempotencyKey": "once"})
        assert account.call("POST", "/v1/monitors", body | {"idempotencyKey": "once"}) == monitor
        account.dispatch()
        account.fire(monitor)
    assert [call.authorization for call in app.calls] == ["Bearer open-sesame"] * 2
    events = account.call("POST", "/v1/wait", {"after": {monitor["monitor"]: 0}})["events"]
    assert [event["data"] for event in events] == [1, 2]


def test_a_check_function_s_report_and_refusal_reach_the_caller(account, site, start):
    watch = start(conditions=[{"id": "text", "type": "content_changed"}])
    site.serve("/lamp", "Three left")
    assert account.call("POST", f"/v1/watches/{watch['ref']}/check")["fired"]
    assert "Sold out" in account.request("GET", f"/m/{watch['monitor']}")["body"]
    refused = account.request("POST", "/v1/monitors", {"name": "broken", "script": "if ("})
    assert (refused["statusCode"], json.loads(refused["body"])["error"]["field"]) == (400, "script")


@pytest.mark.parametrize("era", ["auto", "legacy"])
def test_the_official_mcp_client_works_through_the_handler(account, site, era):
    async def gateway(request):
        event = proxy_event(request.method, "/mcp", request.content.decode(), dict(request.headers))
        reply = await asyncio.to_thread(account.invoke, *event)
        headers = [(name, value) for name, values in reply["multiValueHeaders"].items() for value in values]
        return httpx2.Response(reply["statusCode"], headers=headers, text=reply["body"])

    http = {"transport": httpx2.MockTransport(gateway), "headers": {"Authorization": f"Bearer {account.key}"}}
    asyncio.run(use_every_kind_of_watch(f"https://{HOST}/prod/mcp", site.serve("/lamp", "In stock"), era, **http))


@pytest.mark.parametrize("function", ["check", "wait", "dispatch", "deliver", "sweep"])
@pytest.mark.parametrize("partition", ["k#hash", "o#acme", "i#acme"])
def test_only_the_api_can_write_keys_policies_and_kept_replies(account, function, partition):
    context = {"dynamodb:LeadingKeys": [partition]}
    actions = ["PutItem", "UpdateItem", "DeleteItem", "BatchWriteItem", "PartiQLInsert", "PartiQLUpdate"]
    allowed = [
        each for each in actions if account.may(function, f"dynamodb:{each}", account.names["Table.Arn"], context)
    ]
    assert allowed == (["DeleteItem"] if (function, partition) == ("sweep", "o#acme") else [])


def test_check_cannot_open_a_kept_reply(account):
    context = {"kms:EncryptionContext:org": "acme", "kms:EncryptionContext:reply": "key/hash"}
    assert [
        each for each in ("api", "check") if account.may(each, "kms:Decrypt", account.names["VaultKey.Arn"], context)
    ] == ["api"]


def test_every_setting_is_a_parameter():
    variables = template()["Globals"]["Function"]["Environment"]["Variables"]
    assert set(Settings.__struct_encode_fields__) <= set(variables)


def test_the_gateway_sends_every_route_to_the_function_that_serves_it(account):
    for route, methods in account.call("GET", "/openapi.json")["paths"].items():
        for method in methods:
            path = re.sub(r"\{\w+\}", "name", route)
            assert route_of(method, path)[2], (method, route)
            assert "no such route" not in account.request(method.upper(), path)["body"], (method, route)
