"""The ways in which AWS fails and moto does not. The replies are held to botocore's models."""

import io
import json
import os
from contextlib import ExitStack
from unittest import mock

import boto3
import pytest
from botocore.stub import Stubber

from tests.dynamo import NO_ACCOUNT, TABLE, dynamo_store, mocked_aws
from wakewhen.model.errors import Refusal
from wakewhen.model.values import encode
from wakewhen.platforms.aws import rows
from wakewhen.platforms.aws.batches import NotAccepted
from wakewhen.platforms.aws.bus import EventBridgeBus
from wakewhen.platforms.aws.checks.runner import LambdaCheckRunner
from wakewhen.platforms.aws.clients import INVOKING, client
from wakewhen.platforms.aws.dynamo import ATTEMPTS, DynamoStore
from wakewhen.platforms.aws.queues import SqsWebhookQueue
from wakewhen.platforms.aws.stack import open_stack
from wakewhen.platforms.aws.vault import KmsVault
from wakewhen.storage.items import FORMAT, Add, Address, Conflict, Item, NewerFormat, Put, StoreUnavailable

FIRST, SECOND = Item(Address("w#1", "first"), b"1", "a"), Item(Address("w#1", "second"), b"2", "b")
COUNTER = Address("q#acme", "pages")
START = (Put(FIRST), Add(COUNTER, 1, 5))


@pytest.fixture
def stub():
    """From a service to its stubber, all of whose replies must be used."""
    with mocked_aws(), ExitStack() as exits:

        def stub(*service):
            stubber = exits.enter_context(Stubber(client(*service)))
            exits.callback(stubber.assert_no_pending_responses)
            return stubber

        yield stub


@pytest.fixture
def table(stub):
    return stub("dynamodb")


@pytest.fixture
def store(table):
    return DynamoStore(table.client, TABLE, sleep=lambda _: None)


def cancel(table, *codes):
    reasons = {"CancellationReasons": [{"Code": code} for code in codes]}
    table.add_client_error("transact_write_items", "TransactionCanceledException", modeled_fields=reasons)


@pytest.mark.parametrize("reason", ["TransactionConflict", "ThrottlingError", "ProvisionedThroughputExceeded"])
def test_a_transaction_on_a_hot_counter_is_tried_until_it_has_an_answer(table, store, reason):
    cancel(table, "None", reason)
    table.add_response("transact_write_items", {})
    store.write(*START)

    cancel(table, reason, "ConditionalCheckFailed")
    cancel(table, "None", "ConditionalCheckFailed")
    with pytest.raises(Conflict) as raised:
        store.write(*START)
    assert raised.value.change == START[1]


def test_a_write_that_never_gets_its_turn_is_unavailable(table, store):
    for _ in range(ATTEMPTS):
        table.add_client_error("put_item", "TransactionConflictException")
    with pytest.raises(StoreUnavailable, match="busy"):
        store.write(Put(FIRST))


def test_keys_that_a_batch_left_are_asked_for_again(table, store):
    left = {TABLE: {"Keys": [rows.key(FIRST.address)], "ConsistentRead": True}}
    table.add_response("batch_get_item", {"Responses": {TABLE: [rows.row_of(SECOND)]}, "UnprocessedKeys": left})
    table.add_response("batch_get_item", {"Responses": {TABLE: [rows.row_of(FIRST)]}}, {"RequestItems": left})
    assert store.get_many([FIRST.address, SECOND.address]) == [FIRST, SECOND]


CALLS = {
    "get_item": lambda store: store.get(FIRST.address),
    "batch_get_item": lambda store: store.get_many([FIRST.address]),
    "query": lambda store: store.query("w#1"),
    "put_item": lambda store: store.write(Put(FIRST)),
    "transact_write_items": lambda store: store.write(*START),
}


@pytest.mark.parametrize("operation", CALLS)
def test_a_throttled_call_is_unavailable(table, store, operation):
    table.add_client_error(operation, "ThrottlingException")
    with pytest.raises(StoreUnavailable, match="ThrottlingException"):
        CALLS[operation](store)


@pytest.mark.parametrize("operation", ["get_item", "batch_get_item", "query"])
def test_an_item_in_a_newer_format_is_refused(operation):
    with dynamo_store() as store:
        store.client.put_item(TableName=TABLE, Item={**rows.key(FIRST.address), "f": rows.number(FORMAT + 1)})
        with pytest.raises(NewerFormat, match="Upgrade"):
            CALLS[operation](store)


def test_a_row_of_this_format_is_read():
    row = {"p": {"S": "w#1"}, "n": {"S": "state"}, "b": {"B": b"[]"}, "s": {"S": "a"}, "f": {"N": "1"}}
    row |= {"t": {"N": "9"}, "l": {"S": "live#1"}, "d": {"N": "1.5"}}
    assert rows.item_of(row) == Item(Address("w#1", "state"), b"[]", "a", 9, ("live#1", 1.5))


def test_an_event_that_the_bus_fails_inside_a_success_is_an_error(stub):
    bus = stub("events")
    bus.add_response("put_events", {"FailedEntryCount": 0, "Entries": [{"EventId": "1"}] * 10})
    bus.add_response("put_events", {"FailedEntryCount": 1, "Entries": [{"ErrorCode": "InternalFailure"}]})
    with pytest.raises(NotAccepted, match="InternalFailure"):
        EventBridgeBus("bus").publish([{"kind": "poll.triggered"}] * 11)


@pytest.mark.parametrize(
    ("data", "sent"),
    [
        ({"ids": [2**63 - 1, -(2**63), True, 1e30]}, {"ids": [2**63 - 1, -(2**63), True, 1e30]}),
        ({"ids": [2**63, -(10**30)]}, {"ids": ["9223372036854775808", f"-1{'0' * 30}"]}),
        (json.loads("[" * 102 + "]" * 102), json.loads("[" * 99 + '"[[[]]]"' + "]" * 99)),
    ],
    ids=["in range", "too large", "too deep"],
)
def test_what_the_bus_would_refuse_for_ever_is_sent_as_text(stub, data, sent):
    detail = encode({"kind": "poll.triggered", "data": sent}).decode()
    entry = {"EventBusName": "bus", "Source": "wakewhen", "DetailType": "poll.triggered", "Detail": detail}
    stub("events").add_response("put_events", {"Entries": [{"EventId": "1"}]}, {"Entries": [entry]})
    EventBridgeBus("bus").publish([{"kind": "poll.triggered", "data": data}])


def test_a_message_that_the_queue_fails_inside_a_success_is_an_error(stub):
    failed = [{"Id": "0", "SenderFault": False, "Code": "InternalError"}]
    stub("sqs").add_response("send_message_batch", {"Successful": [], "Failed": failed})
    with pytest.raises(NotAccepted, match="InternalError"):
        SqsWebhookQueue("webhooks").add("m-1a2b3c4d", [1])


@pytest.fixture
def functions(stub, monkeypatch):
    monkeypatch.setattr("wakewhen.platforms.aws.checks.runner.RETRY_PAUSES", (0, 0))
    return stub("lambda", INVOKING)


def throttle(functions, times):
    for _ in range(times):
        functions.add_client_error("invoke", "TooManyRequestsException", http_status_code=429)


def test_a_throttled_invocation_of_check_is_retried(functions):
    throttle(functions, 2)
    functions.add_response("invoke", {"StatusCode": 200, "Payload": io.BytesIO(b'{"report": {"ok": true}}')})
    assert LambdaCheckRunner("check").check_now("m-1a2b3c4d") == {"ok": True}


def test_a_check_function_that_fails_or_stays_throttled_is_unavailable(functions):
    functions.add_response("invoke", {"StatusCode": 200, "FunctionError": "Unhandled", "Payload": io.BytesIO(b"{}")})
    functions.add_client_error("invoke", "ServiceException", http_status_code=500)
    throttle(functions, 3)
    for _ in range(3):
        with pytest.raises(Refusal, match="Try again") as raised:
            LambdaCheckRunner("check").check_now("m-1a2b3c4d")
        assert raised.value.status == 503


def test_check_is_never_invoked_on_a_connection_that_has_been_idle(site):
    ports = []

    def invoke(exchange):
        ports.append(exchange.client_address[1])
        exchange.reply("{}")

    site.handle("/2015-03-31/functions/check/invocations", invoke)
    client.cache_clear()
    with mock.patch.dict(os.environ, NO_ACCOUNT, AWS_ENDPOINT_URL=site.url("")):
        boto3.setup_default_session()
        for _ in range(2):
            LambdaCheckRunner("check").check_now("m-1a2b3c4d")
    client.cache_clear()
    assert len(set(ports)) == 2


def test_a_key_that_cannot_seal_is_unavailable(stub):
    stub("kms").add_client_error("generate_data_key", "DisabledException")
    with pytest.raises(Refusal, match="KMS"):
        KmsVault("key").seal(b"secret", {"org": "acme"})


def test_a_stack_that_cannot_be_opened_says_what_to_do(stub):
    stacks = stub("cloudformation")
    stacks.add_client_error("describe_stacks", "ValidationError", "Stack with id nope does not exist")
    stack = {"StackName": "other", "CreationTime": "2027-01-02T09:00:00Z", "StackStatus": "CREATE_IN_PROGRESS"}
    stacks.add_response("describe_stacks", {"Stacks": [stack]})
    for name, advice in (("nope", "AWS_DEFAULT_REGION"), ("other", "finished deploying")):
        with pytest.raises(StoreUnavailable, match=advice):
            open_stack(name)
