"""OAuth and stdio against other people's programs. `make test-interop` runs these."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.served import COMMAND, Served

HERE = Path(__file__).parent
PROGRAMS = HERE / "node_modules/.bin"


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with Served(tmp_path_factory.mktemp("served"), WAKEWHEN_ALLOW_HOSTS="127.0.0.1,localhost") as running:
        yield running


def test_the_typescript_client_signs_in_starts_a_watch_and_refreshes(served):
    run = subprocess.run(["node", HERE / "sign_in.js"], env=served.env, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr[-2000:]
    assert [watch["name"] for watch in json.loads(run.stdout)["watches"]] == ["signed-in"]
    assert [grant["app"] for grant in served.call("GET", "/v1/grants").json()["grants"]] == ["interop"]


def test_a_monitor_reads_the_reference_filesystem_server(served, tmp_path):
    (tmp_path / "status.txt").write_text("shipped")
    add = [*COMMAND, "apps", "add", "files", "--", PROGRAMS / "mcp-server-filesystem", "."]
    subprocess.run(add, env=served.env, cwd=tmp_path, check=True)
    script = f"emit(tools.files.read_text_file({{path: {json.dumps(str(tmp_path / 'status.txt'))}}}))"
    started = served.call("POST", "/v1/monitors", {"name": "files", "script": script}).json()
    assert served.events(started)[0]["data"] == {"content": "shipped"}


# The suite tests only clients' authorization. Left out: basic-cimd, since the service publishes no client metadata
# document; the extensions for signing in without a person; and 2025-03-26-oauth-metadata-backcompat, whose metadata
# names another issuer than its own address, which the SDK refuses as RFC 8414 says it must.
@pytest.mark.parametrize(
    "scenario",
    [
        "metadata-default",
        "metadata-var1",
        "metadata-var2",
        "metadata-var3",
        "scope-from-www-authenticate",
        "scope-from-scopes-supported",
        "scope-omitted-when-undefined",
        "scope-step-up",
        "scope-retry-limit",
        "token-endpoint-auth-basic",
        "token-endpoint-auth-post",
        "token-endpoint-auth-none",
        "pre-registration",
        "2025-03-26-oauth-endpoint-fallback",
        "resource-mismatch",
        "offline-access-scope",
        "offline-access-not-supported",
    ],
)
def test_a_conformance_scenario_passes_with_the_service_as_the_client(served, scenario, tmp_path):
    # Each has its own key, since a key's sign-ins are limited.
    key = served.call("POST", "/v1/keys", {"user": "tester", "role": "admin"}).json()["key"]
    env = {**served.env, "WAKEWHEN_API_KEY": key}
    client = f"{sys.executable} {HERE / 'conformance_client.py'}"
    command = [PROGRAMS / "conformance", "client", "--command", client, "--scenario", f"auth/{scenario}"]
    run = subprocess.run([*command, "--timeout", "90000"], env=env, cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, (run.stdout + run.stderr)[-6000:]
