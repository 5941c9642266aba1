"""The service against its own OpenAPI document."""

import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest

from tests.served import Served


def test_real_replies_fit_their_schemas(world):
    document = world.ok("GET", "/openapi.json")
    world.show("", status=500)
    watch, monitor = world.watch(), world.monitor("emit(1)", webhook={"url": world.site.url("/hook")})
    replies = [
        ("Started", watch.started),
        ("Started", monitor.started),
        ("Started", watch.do("rotate")),
        ("Waited", monitor.peek()),
        ("PushedEvent", world.published[0]),
        ("WatchList", world.ok("GET", "/v1/watches", key=world.key("dev"))),
        ("AuditPage", world.ok("GET", "/v1/audit")),
    ]
    for name, reply in replies:
        jsonschema.validate(reply, {**document, "$ref": f"#/components/schemas/{name}"})


@pytest.mark.timeout(400)
def test_schemathesis_finds_no_server_error_or_mismatch(tmp_path):
    # The hook points every generated URL at the service itself, so that no made-up host is looked up.
    (tmp_path / "hooks.py").write_text(HOOKS)
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    with Served(tmp_path) as served:
        run = subprocess.run(
            [
                *(Path(sys.executable).with_name("schemathesis"), "run", f"{served.url}/openapi.json"),
                *("--header", f"Authorization: Bearer {served.key}", "--checks", checks, "--phases", "fuzzing"),
                *("--seed", "1", "--max-examples", "12", "--suppress-health-check", "all", "--no-shrink"),
                # These would take the run's own key, or its rights, away.
                *("--exclude-operation-id-regex", "^(put_policies_|post_keys_id_rotate|delete_keys_id)"),
            ],
            cwd=tmp_path,
            env={**served.env, "SCHEMATHESIS_HOOKS": "hooks", "OWN_URL": f"{served.url}/healthz"},
            capture_output=True,
            text=True,
        )
    assert run.returncode == 0, run.stdout[-6000:] + run.stderr[-2000:]
    assert "Traceback" not in served.output()


HOOKS = """
import os
import schemathesis

def local(value):
    if not isinstance(value, dict):
        return value
    return {name: os.environ["OWN_URL"] if name == "url" else local(item) for name, item in value.items()}

@schemathesis.hook
def map_body(context, body):
    return local(body)

@schemathesis.hook
def before_call(context, case, kwargs):
    if case.path.endswith(("/inbox", "/events")):
        case.query = {**(case.query or {}), "timeout": 0}
"""
