"""What a quiet check costs on AWS, from its counted calls and bytes, and what each function loads."""

import json
import os
import subprocess
import sys

import msgspec
import pytest

from tests.dynamo import ROOT
from wakewhen.model.limits import KB, STATE_BYTES
from wakewhen.platforms.aws.rows import row_of
from wakewhen.platforms.aws.ticks import Firing
from wakewhen.storage import layout
from wakewhen.storage.items import Due

DOLLARS_A_MILLION = {"schedule": 1, "request": 0.20, "GetItem": 0.125, "PutItem": 0.625, "sqs": 0.40}
DOLLARS_A_GB_OF_LOGS = 0.50
BYTES_ADDED_TO_A_LOG_LINE = 26


def billed_bytes(row):
    """Names and values, where a number takes a byte for two digits and one more."""
    values = [(kind, value) for typed in row.values() for kind, value in typed.items()]
    return sum(map(len, row)) + sum(len(value) // 2 + 2 if kind == "N" else len(value) for kind, value in values)


@pytest.mark.parametrize("headers", [{"ETag": f'"{"e" * 40}"'}, {}], ids=["304", "same body"])
def test_a_quiet_check_is_one_small_read_and_one_small_write(account, site, start, headers):
    site.serve("/lamp", "<p>Sold out</p>" * 5000, headers=headers)
    watch = start(conditions=[{"id": f"c{n}", "type": "content_changed", "selector": "p"} for n in range(10)])
    account.dispatch()
    account.fire(watch)
    account.calls.clear()
    account.fire(watch)
    read, write = account.calls
    assert (read.operation, write.operation) == ("GetItem", "PutItem")
    assert billed_bytes(read.reply["Item"]) <= KB
    assert billed_bytes(write.request["Item"]) <= KB
    assert [write.request["Item"][name] for name in "ld"] == [read.reply["Item"][name] for name in "ld"]


def test_the_largest_quiet_state_is_one_write_unit():
    state = layout.pack(layout.state("m-1a2b3c4d"), bytes(STATE_BYTES), due=Due("live#d", 1798880400.123456))
    assert billed_bytes(row_of(state)) <= KB


@pytest.mark.parametrize("interval", [30, 45, 60, 90, 120, 3600])
def test_the_calls_of_a_million_unbatched_checks_cost_at_most_2_25_dollars(account, start, capsys, interval):
    watch = start(intervalSeconds=interval)
    account.dispatch()
    account.fire(watch)
    firing = account.firing(watch)
    account.calls.clear()
    capsys.readouterr()

    period = msgspec.convert(firing, Firing).grid
    account.advance(period.time_of(period.slot_at(account.clock()) + 1) - account.clock())
    account.invoke("check", firing)
    queued = account.sent("SendMessageBatch")
    for message in queued:
        account.advance(json.loads(message["MessageBody"])["time"] - account.clock())
        account.deliver(message["MessageBody"])

    operations = [call.operation for call in account.calls]
    counts = {"schedule": 1, "request": 1 + len(queued), "sqs": operations.count("SendMessageBatch") + 2 * len(queued)}
    counts |= {name: operations.count(name) for name in ("GetItem", "PutItem")}
    lines = capsys.readouterr().out.splitlines()
    assert len(lines) == counts["PutItem"] == max(len(queued), 1)
    logs = sum(len(line) + BYTES_ADDED_TO_A_LOG_LINE for line in lines) / 1000 * DOLLARS_A_GB_OF_LOGS
    dollars = (logs + sum(DOLLARS_A_MILLION[name] * count for name, count in counts.items())) / len(lines)
    assert dollars <= 2.25


PARSERS = {"selectolax", "lxml", "bs4", "re2", "quickjs"}


@pytest.mark.parametrize(
    ("function", "unwanted"),
    [
        ("check", {"pydantic", "mcp", "cryptography"}),
        ("wait", {"pydantic", "mcp", "requests", "cryptography"}),
        ("dispatch", {"pydantic", "mcp", "requests", "cryptography"}),
        ("sweep", {"pydantic", "mcp", "requests", "cryptography"}),
        ("deliver", {"pydantic", "mcp"}),
        ("api", {"mcp"}),
    ],
)
def test_a_cold_start_loads_only_what_it_needs(account, function, unwanted):
    loaded = subprocess.check_output(
        [sys.executable, "-c", "import app, sys; print(*sys.modules)"],
        cwd=ROOT / "functions" / function,
        env={**os.environ, **account.environment(function)},
        text=True,
    )
    assert set(loaded.split()) & (unwanted | PARSERS) == set()
