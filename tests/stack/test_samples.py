"""Every sample in events/, against the built artifacts under the emulator that `sam local` runs in its container."""

import json
from contextlib import contextmanager

import pytest
import requests

from tests.dynamo import ROOT
from tests.stack.emulator import ARCHITECTURE, MINISTACK, SAM, eventually, free_port, listening

(RIE,) = SAM.parent.glob(f"lib/*/site-packages/samcli/local/rapid/aws-lambda-rie-{ARCHITECTURE}")

EXPECTED = {
    "api-health": lambda reply: json.loads(reply["body"])["status"] == "ok",
    "api-start": lambda reply: json.loads(reply["body"])["firstCheck"]["emitted"] == 1,
    "check-firing": lambda reply: reply is None,
    "check-now": lambda reply: reply["report"]["conditions"][0]["value"] == 89.9,
    "check-tick": lambda reply: reply is None,
    "deliver": lambda reply: reply == {"batchItemFailures": []},
    "dispatch": lambda reply: reply == {"batchItemFailures": []},
    "mcp": lambda reply: "monitor_wait" in [tool["name"] for tool in json.loads(reply["body"])["result"]["tools"]],
    "sweep": lambda reply: reply is None,
    "wait": lambda reply: reply["body"].endswith("next 1\n"),
}


@pytest.fixture(scope="module")
def sample(organisation, site):
    """From a name to that sample, with a real key and watch in place of its placeholders."""
    api = organisation("samples")
    body = {
        "url": site.serve("/price", "<p class=price>89,90 €</p>"),
        "conditions": [{"id": "cheap", "type": "selector_text", "selector": ".price", "op": "lt", "value": 100}],
        "firePolicy": "every_change",
        "intervalSeconds": 3600,
        "ttlSeconds": 900,
        "webhook": {"url": site.serve("/samples")},
    }
    watch = api.call("POST", "/v1/watches", body)
    eventually(lambda: any(request.path == "/samples" for request in site.requests))

    def fill(name):
        text = (ROOT / f"events/{name}.json").read_text().replace("m-1a2b3c4d", watch["ref"])
        return text.replace("wk_YOUR_KEY", api.key).replace("mon_YOUR_SECRET", watch["monitor"])

    return fill


@pytest.fixture
def function(aws, stack, built, tmp_path):
    @contextmanager
    def running(name, streaming=False):
        logical, port, layer = f"{name.title()}Function", free_port(), built() / "Core"
        code = built() / logical
        deployed = aws.client("lambda").get_function_configuration(FunctionName=stack[logical])
        environment = aws.environment | deployed["Environment"]["Variables"]
        environment |= {"LAMBDA_TASK_ROOT": str(code), "_HANDLER": "app.handler"}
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
