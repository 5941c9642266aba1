"""Waiters never take the concurrency that checks need."""

import json
from contextlib import ExitStack
from unittest import mock

import pytest
from botocore.stub import Stubber

from tests.dynamo import mocked_aws, template
from wakewhen.platforms.aws.clients import client
from wakewhen.platforms.aws.gateway.capacity import GROUP_SIZE, WaiterCapacity
from wakewhen.platforms.aws.notifier import RowNotifier


def capacity_of(concurrency, most=0):
    capacity = WaiterCapacity(most, lambda: 0)
    capacity.concurrency = lambda: concurrency
    return capacity


@pytest.fixture
def waiters(account):
    """Five waiters on other watches, in a new account."""
    account.concurrency = 10
    notifier = RowNotifier(account.store, account.clock, capacity_of(10))
    with ExitStack() as waiters:
        for n in range(5):
            waiters.enter_context(notifier.listen([f"m-0000000{n}"], 600, 20))
        yield waiters


def test_a_sixth_waiter_in_a_new_account_is_told_to_come_back(account, start, waiters, capsys):
    poll = f"/m/{start()['monitor']}?timeout=0.1"
    account.calls.clear()
    refused = account.request("GET", poll)
    assert (refused["statusCode"], json.loads(refused["body"])["error"]["code"]) == (429, "limit_reached")
    assert {call.operation for call in account.calls} <= {"GetItem", "BatchGetItem", "Query"}
    assert "WaitersTurnedAway" in capsys.readouterr().out
    waiters.close()
    quiet = account.request("GET", poll)
    assert (quiet["statusCode"], quiet["multiValueHeaders"]["wakewhen-lambda-concurrency"]) == (204, ["10"])


def test_a_full_service_still_hands_out_events(account, site, start, waiters):
    site.serve("/lamp", "In stock")
    assert account.request("GET", f"/m/{start()['monitor']}")["body"].endswith("next 1\n")


def test_the_places_of_waiters_that_died_come_free(account, start, waiters):
    watch = start()
    account.advance(602)
    assert account.request("GET", f"/m/{watch['monitor']}?timeout=0.1")["statusCode"] == 204


@pytest.mark.parametrize(("concurrency", "seconds"), [(10, 130), (1000, 870)])
def test_streams_are_short_where_places_are_few(account, start, concurrency, seconds):
    account.concurrency, watch = concurrency, start()
    with mock.patch.object(RowNotifier, "listen", side_effect=RuntimeError) as listen:
        account.request("GET", f"/m/{watch['monitor']}/stream")
    assert listen.call_args.args[1] == seconds


@pytest.mark.parametrize(
    ("concurrency", "most", "places"), [(10, 0, 5), (10, 50, 5), (1000, 0, 500), (1000, 8, 8), (5001, 0, 2500)]
)
def test_waiters_get_at_most_half_of_the_concurrency(concurrency, most, places):
    groups = dict(capacity_of(concurrency, most).choose_group() for _ in range(2000))
    assert sum(groups.values()) == places
    assert max(groups.values()) <= GROUP_SIZE


def test_an_account_counts_as_new_until_its_quota_can_be_read():
    clock = mock.Mock(side_effect=[0, 5, 10, 600])
    with mocked_aws(), Stubber(client("lambda")) as functions:
        functions.add_client_error("get_account_settings", "TooManyRequestsException")
        functions.add_response("get_account_settings", {"AccountLimit": {"UnreservedConcurrentExecutions": 900}})
        capacity = WaiterCapacity(0, clock)
        assert [capacity.places() for _ in range(4)] == [5, 5, 450, 450]


def test_no_function_reserves_concurrency_since_a_new_account_has_none_to_spare():
    assert "ReservedConcurrentExecutions" not in json.dumps(template())
