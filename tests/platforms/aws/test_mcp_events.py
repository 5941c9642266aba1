"""MCP Events through the real functions, each under its role."""

import json

import pytest
from standardwebhooks import Webhook

from tests.platforms.aws.account import Account
from tests.subscriber import STREAM_ID, UNSUPPORTED, Receiver, frames, rpc
from wakewhen.platforms.aws.clients import client


@pytest.fixture
def receiver(tmp_path):
    with Receiver(tmp_path) as receiver:
        yield receiver


def request(account, method, headers=None, **params):
    body, usual = rpc(method, **params)
    return account.request("POST", "/mcp", body, **usual, **(headers or {}), **{"Content-Type": "application/json"})


def result(account, method, **params):
    return json.loads(request(account, method, **params)["body"])["result"]


def emit(account, value):
    account.call("POST", "/v1/monitors", {"name": "m", "script": f"emit({json.dumps(value)})"})
    assert account.dispatch() == []


def deliver(account):
    """Hand the queue's messages to the deliver function. Return how many it postponed."""
    sqs, queue, postponed = client("sqs"), account.names["Webhooks"], 0
    for message in sqs.receive_message(QueueUrl=queue, MaxNumberOfMessages=10)["Messages"]:
        receipt = message["ReceiptHandle"]
        record = {"messageId": "1", "receiptHandle": receipt, "body": message["Body"]}
        record["attributes"] = {"ApproximateReceiveCount": "1"}
        if account.invoke("deliver", {"Records": [record]})["batchItemFailures"]:
            postponed += 1
            sqs.change_message_visibility(QueueUrl=queue, ReceiptHandle=receipt, VisibilityTimeout=0)
        else:
            sqs.delete_message(QueueUrl=queue, ReceiptHandle=receipt)
    return postponed


def test_a_subscription_replays_retries_and_is_refreshed_and_removed(account, receiver):
    emit(account, "replayed")
    result(account, "events/subscribe", delivery=receiver.delivery(), cursor="0")
    assert account.dispatch() == []
    receiver.status = 400
    assert deliver(account) == 1
    receiver.status = 204
    emit(account, "live")
    assert deliver(account) == 0

    assert sorted(receiver.emitted()) == ["live", "replayed", "replayed"]
    assert all(Webhook(receiver.secret).verify(each.body, dict(each.headers)) for each in receiver.requests)
    refreshed = result(account, "events/subscribe", delivery=receiver.delivery())
    assert (refreshed["cursor"], refreshed["deliveryStatus"]["lastError"]) == ("2", None)
    assert len(result(account, "events/poll", cursor="0")["events"]) == 2
    result(account, "events/unsubscribe", delivery={"url": receiver.hook})


@pytest.mark.parametrize("noticed_by", ["sweep", "deliver"])
def test_a_subscription_ends_with_its_key(account, receiver, noticed_by):
    key = account.call("POST", "/v1/keys", {"user": "admin"})
    result(account, "events/subscribe", headers={"Authorization": f"Bearer {key['key']}"}, delivery=receiver.delivery())
    account.call("DELETE", f"/v1/keys/{key['id']}")
    if noticed_by == "sweep":
        account.advance(60)
        account.invoke("sweep", {})
    else:
        emit(account, "withheld")
        deliver(account)
    assert account.dispatch() == []
    assert (deliver(account), receiver.emitted()) == (0, ["terminated"])


def test_a_stream_ends_with_a_result_before_the_function_would(account, monkeypatch):
    monkeypatch.setattr("wakewhen.platforms.aws.wiring.SILENT_SECONDS", 1)
    emit(account, "hello")
    active, event, last = frames(request(account, "events/stream", cursor="0")["body"].splitlines())
    assert (active["method"], event["params"]["data"]["data"]) == ("notifications/events/active", "hello")
    assert last["result"]["_meta"][STREAM_ID] == 1


def test_a_buffered_stack_does_not_offer_push():
    with Account(ResponseMode="buffered") as account:
        assert result(account, "events/list")["events"][0]["delivery"] == ["webhook", "poll"]
        error = json.loads(request(account, "events/stream")["body"])["error"]
    assert (error["code"], error["data"]) == (UNSUPPORTED, {"feature": "deliveryMode", "value": "push"})
