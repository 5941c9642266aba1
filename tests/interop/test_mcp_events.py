"""MCP Events against other projects' clients. `make test-interop` runs these."""

import json
import subprocess
from pathlib import Path

import pytest
import trustme

from tests.served import COMMAND, Served

HERE = Path(__file__).parent


@pytest.mark.parametrize(
    ("library", "delivery", "transport"),
    [
        ("official", "poll", "http"),
        ("official", "push", "http"),
        ("official", "push", "stdio"),
        ("official", "webhook", "http"),
        ("ai-sdk", "webhook", "http"),
    ],
)
def test_a_client_subscribes_and_is_told_of_an_event(tmp_path, library, delivery, transport):
    ca, ca_file, certificate = trustme.CA(), tmp_path / "ca.pem", tmp_path / "callback.pem"
    ca.cert_pem.write_to_path(ca_file)
    ca.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(certificate)
    command = ["node", HERE / "events.js", library, delivery, certificate, *(COMMAND if transport == "stdio" else [])]
    with Served(tmp_path, REQUESTS_CA_BUNDLE=str(ca_file)) as served:
        run = subprocess.run(command, env=served.env, capture_output=True, text=True, timeout=90)
    assert run.returncode == 0, run.stderr[-2000:]
    event = json.loads(run.stdout)
    assert (event["name"], event["eventId"], event["data"]["data"]) == ("watch.event", event["data"]["id"], "hello")
