"""The Lambda handlers in this process, on the ministack emulator, with every call to AWS counted."""

import io
import json
import os
import runpy
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from unittest import mock
from urllib.parse import parse_qs

import boto3
import yaml

from benchmarks.ledger import Ledger
from benchmarks.processes import free_port, listening
from benchmarks.run import ROOT, Run, verify
from benchmarks.served import KEY, SETTINGS
from wakewhen.model.values import Json
from wakewhen.platforms.aws.clients import client

NAME = "wakewhen"
ACCOUNT = "000000000000"


def environment_for(port: int) -> dict[str, str]:
    """What template.yaml gives the functions, for an account that exists only at this port."""
    return {
        **SETTINGS,
        "AWS_ACCESS_KEY_ID": "test",
        "AWS_SECRET_ACCESS_KEY": "test",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}",
        "POWERTOOLS_SERVICE_NAME": NAME,
        "RESPONSE_MODE": "streaming",
        "TABLE_NAME": NAME,
        "BUS_NAME": "default",
        "SCHEDULE_GROUP": "default",
        "VAULT_KEY_ARN": f"arn:aws:kms:us-east-1:{ACCOUNT}:key/{NAME}",
        "CHECK_FUNCTION_ARN": f"arn:aws:lambda:us-east-1:{ACCOUNT}:function:check",
        "SCHEDULER_ROLE_ARN": f"arn:aws:iam::{ACCOUNT}:role/{NAME}",
        "TICK_QUEUE_URL": f"http://127.0.0.1:{port}/{ACCOUNT}/{NAME}",
        "WEBHOOK_QUEUE_URL": f"http://127.0.0.1:{port}/{ACCOUNT}/{NAME}",
    }


def resources() -> dict[str, Json]:
    """The template's. Every scalar is text, and the tags of intrinsic functions are dropped."""
    found: dict[str, Json] = yaml.load((ROOT / "template.yaml").read_text(), yaml.BaseLoader)["Resources"]
    return found


class Stack:
    def __init__(self) -> None:
        self.ledger = Ledger()
        self._handler = cache(self._load)
        session: Any = boto3.DEFAULT_SESSION
        session.events.register("before-parameter-build", self._note_request)
        session.events.register("before-call.lambda.Invoke", self._invoke_check)
        session.events.register("after-call", self._note_reply)
        table = resources()["Table"]["Properties"]
        shape = ("BillingMode", "AttributeDefinitions", "KeySchema", "GlobalSecondaryIndexes")
        client("dynamodb").create_table(TableName=NAME, **{part: table[part] for part in shape})
        client("sqs").create_queue(QueueName=NAME)

    def invoke(self, function: str, event: Json) -> Json:
        with redirect_stdout(io.StringIO()) as log:
            result = self._handler(function)(event, SimpleNamespace())
        self.ledger.used["invocations"] += 1
        self.ledger.used["log bytes"] += len(log.getvalue())
        return result

    def call(self, method: str, target: str, body: Json = None) -> Json:
        """A request as API Gateway hands it over."""
        path, _, query = target.partition("?")
        headers = {"Authorization": f"Bearer {KEY}", "Host": "bench", "Accept": "application/json"}
        event = {
            "resource": "/{proxy+}",
            "path": path,
            "pathParameters": {"proxy": path[1:]},
            "httpMethod": method,
            "headers": headers,
            "multiValueHeaders": {name: [value] for name, value in headers.items()},
            "queryStringParameters": {name: values[-1] for name, values in parse_qs(query).items()},
            "multiValueQueryStringParameters": parse_qs(query),
            "requestContext": {"path": f"/prod{path}", "stage": "prod"},
            "body": None if body is None else json.dumps(body),
        }
        self.ledger.used["gateway requests"] += 1
        reply = self.invoke("wait" if path.startswith(("/m/", "/v1/wait", "/v1/inbox")) else "api", event)
        verify(reply["statusCode"] < 300, f"{method} succeeds ({reply['body'][:300]})")
        return json.loads(reply["body"])

    def usage(self, work: Callable[[], object]) -> defaultdict[str, float]:
        self.ledger.used.clear()
        work()
        return self.ledger.used.copy()

    def forget(self) -> None:
        """The next invocation of each function is a new instance's first."""
        self._handler.cache_clear()

    @staticmethod
    def _load(function: str) -> Any:
        return runpy.run_path(str(ROOT / "functions" / function / "app.py"))["handler"]

    @staticmethod
    def _note_request(params: Json, context: Json, **_: object) -> None:
        context["asked"] = params

    def _note_reply(self, model: Any, parsed: Json, context: Json, **_: object) -> None:
        self.ledger.record(model.name, context["asked"], parsed)

    def _invoke_check(self, context: Json, **_: object) -> tuple[SimpleNamespace, Json]:
        result = self.invoke("check", json.loads(context["asked"]["Payload"]))
        return SimpleNamespace(status_code=200), {"Payload": io.BytesIO(json.dumps(result).encode())}


@contextmanager
def emulated(run: Run, ministack: Path) -> Iterator[Stack]:
    port = free_port()
    settings = {"BIND_HOST": "127.0.0.1", "GATEWAY_PORT": str(port), "IOT_MTLS_ENABLED": "0", "SFTP_ENABLED": "0"}
    environment = {**environment_for(port), "AWS_CONFIG_FILE": os.devnull, "AWS_SHARED_CREDENTIALS_FILE": os.devnull}
    with listening([ministack], run.folder(), settings, port), mock.patch.dict(os.environ, environment, clear=True):
        client.cache_clear()
        boto3.setup_default_session()
        yield Stack()
