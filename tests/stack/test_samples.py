"""The files that `make sam-local` writes, under the emulator that `sam local` runs in its container."""

import json
from contextlib import contextmanager

import pytest
import requests

from tests.dynamo import ROOT
from tests.platforms.aws.account import gateway_routes
from tests.stack.emulator import ARCHITECTURE, MINISTACK, SAM, free_port, listening, sam
from tests.stack.sam_local import OVERRIDES, write_files

(RIE,) = SAM.parent.glob(f"lib/*/site-packages/samcli/local/rapid/aws-lambda-rie-{ARCHITECTURE}")

EXPECTED = {
    "api-health": lambda reply: json.loads(reply["body"])["status"] == "ok",
    "api-start": lambda reply: json.loads(reply["body"])["firstCheck"]["emitted"] == 1,
    "check-firing": lambda reply: reply is None,
    "check-now": lambda reply: reply["report"]["ok"],
    "check-tick": lambda reply: reply == {"batchItemFailures": []},
    "deliver": lambda reply: reply == {"batchItemFailures": []},
    "dispatch": lambda reply: reply == {"batchItemFailures": []},
    "mcp": lambda reply: "monitor_wait" in [tool["name"] for tool in json.loads(reply["body"])["result"]["tools"]],
    "oauth": lambda reply: json.loads(reply["body"])["token_endpoint"].endswith("/token"),
    "sweep": lambda reply: reply is None,
    "wait": lambda reply: reply["body"].endswith("next 1\n"),
}


@pytest.fixture(scope="module")
def files(aws, stack, organisation, scratch):
    write_files(aws, stack, organisation("samples"), aws.url, scratch / "local")
    return scratch / "local"


@pytest.fixture(scope="module")
def sample(files):
    return lambda name: (files / f"events/{name}.json").read_text()


@pytest.fixture(scope="module")
def sam_view(built, files):
    arguments = [ROOT / "tests/stack/sam_view.py", built() / "template.yaml", files / "env.json", *OVERRIDES.split()]
    return json.loads(sam(*arguments, program="python"))


@pytest.fixture
def function(sam_view, built, tmp_path):
    @contextmanager
    def running(name, streaming=False):
        logical, port, layer = f"{name.title()}Function", free_port(), built() / "Core"
        code = built() / logical
        environment = sam_view["environments"][logical] | {"LAMBDA_TASK_ROOT": str(code), "_HANDLER": "app.handler"}
        if streaming:
            environment["RESPONSE_MODE"] = "streaming"
            runtime = [layer / "bin/stream", MINISTACK / "python", "app.handler"]
        else:
            environment["PYTHONPATH"] = str(layer / "python")
            runtime = [MINISTACK / "python", "-m", "awslambdaric", "app.handler"]
        addresses = [f"--runtime-interface-emulator-address=127.0.0.1:{port}"]
        addresses += [f"--runtime-api-address=127.0.0.1:{free_port()}"]
        url = f"http://127.0.0.1:{port}/2015-03-31/functions/function/invocations"
        with listening([RIE, *addresses, *runtime], environment, port, tmp_path / "log", code):
            yield lambda event: requests.post(url, event.encode(), timeout=120)

    return running


def test_every_function_has_a_sample_and_every_sample_a_test():
    samples = {path.stem for path in (ROOT / "events").glob("*.json")}
    assert samples == set(EXPECTED)
    assert {name.partition("-")[0] for name in samples} == {
        path.parent.name for path in ROOT.glob("functions/*/app.py")
    }


def test_start_api_finds_the_function_of_every_route(sam_view):
    routes = {(resource, f"{function.title()}Function") for resource, _, function in gateway_routes()}
    assert set(map(tuple, sam_view["routes"])) == routes


@pytest.mark.parametrize("name", EXPECTED)
def test_a_sample_runs(function, sample, name):
    with function(name.partition("-")[0]) as invoke:
        reply = invoke(sample(name)).json()
    assert EXPECTED[name](reply), reply


@pytest.mark.parametrize("name", ["wait", "mcp"])
def test_the_streaming_loop_starts_from_the_layer(function, sample, name):
    with function(name, streaming=True) as invoke:
        replies = [invoke(sample(name)).content for _ in range(2)]
    for prelude, body in (reply.split(bytes(8), 1) for reply in replies):
        assert json.loads(prelude)["statusCode"] == 200
        assert EXPECTED[name]({"body": body.decode()})
