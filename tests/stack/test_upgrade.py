"""Deploying over a stack that stores format 1, while its watches are live."""

import json
import os
import subprocess
import time

import pytest

from tests.dynamo import ROOT
from tests.stack.emulator import ARCHITECTURE, Api, eventually, sam, wakewhen
from wakewhen.model.times import from_iso

FORMAT_1_COMMIT = "0ec8958"
NAME = "earlier"
COUNTING = "state.runs = (state.runs || 0) + 1; emit(state.runs)"


@pytest.fixture(scope="module")
def earlier(scratch):
    """That commit's files, from this repository's history."""
    archive = subprocess.run(["git", "archive", FORMAT_1_COMMIT], cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip(f"This needs commit {FORMAT_1_COMMIT}. In a shallow clone, run `git fetch --unshallow`.")
    folder = scratch / "earlier-source"
    folder.mkdir()
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    return folder


@pytest.mark.timeout(900)
def test_live_watches_survive_an_upgrade(aws, deploy, built, earlier, scratch, site):
    options = ["--build-dir", scratch / "earlier", "--parameter-overrides", f"Architecture={ARCHITECTURE}"]
    sam("build", "--template-file", earlier / "template.yaml", *options)
    before = deploy(NAME, scratch / "earlier")
    old_code = {"PYTHONPATH": os.fspath(earlier / "layers/core")}
    created = wakewhen("org", "create", "acme", "--stack", NAME, "--json", folder=scratch / "earlier-data", **old_code)
    api = Api(aws, before["Gateway"], json.loads(created)["key"])

    def start(path, interval):
        body = {"conditions": [{"id": "text", "type": "content_changed"}], "intervalSeconds": interval}
        return api.call("POST", "/v1/watches", {"url": site.serve(path, "Ten left"), "ttlSeconds": 7200, **body})

    def schedule(watch):
        scheduler = aws.client("scheduler")
        names = [each["Name"] for each in scheduler.list_schedules(GroupName=NAME)["Schedules"]]
        return watch["ref"] in names and scheduler.get_schedule(Name=watch["ref"], GroupName=NAME)

    def events(watch):
        return api.call("GET", f"/m/{watch['monitor']}?format=json&timeout=0")["events"]

    changing = [start("/upgrade/changing", 60), start("/upgrade/changing", 30)]
    quiet = start("/upgrade/quiet", 60)
    counting = api.call("POST", "/v1/monitors", {"name": "counting", "script": COUNTING, "interval": 60})
    # Nothing reads this one before its waiter, so the wait function's role must be able to upgrade it.
    hourly = api.call("POST", "/v1/monitors", {"name": "hourly", "script": COUNTING, "interval": 3600})
    targets = [eventually(lambda watch=watch: schedule(watch))["Target"] for watch in (quiet, counting, hourly)]

    after = deploy(NAME, built())
    assert after["Table"] == before["Table"]
    # ministack replaces an API whose routes change. AWS updates it in place.
    api.gateway = after["Gateway"]
    upgraded_at = time.time()
    assert [event["data"] for event in events(hourly)] == [1]
    runs = len(events(counting))
    site.serve("/upgrade/changing", "Nine left")
    for watch in changing:
        (event,) = api.events(watch, 180)
        assert "Ten left" in json.dumps(event["data"])
    eventually(lambda: len(events(counting)) > runs, 180)
    counts = [event["data"] for event in events(counting)]
    assert counts == list(range(1, len(counts) + 1))

    def checked_since_upgrade(watch):
        return from_iso(api.call("GET", f"/v1/watches/{watch['ref']}")["lastCheckedAt"]) > upgraded_at

    eventually(lambda: checked_since_upgrade(quiet), 180)
    assert events(quiet) == []
    assert [schedule(watch)["Target"] for watch in (quiet, counting, hourly)] == targets
