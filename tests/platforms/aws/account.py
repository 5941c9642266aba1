"""The stack in this process: the real functions on moto, each with its environment and role from template.yaml."""

import base64
import io
import json
import logging
import os
import re
import runpy
import time
from contextlib import ExitStack, closing, contextmanager
from types import SimpleNamespace
from typing import NamedTuple
from unittest import mock
from urllib.parse import parse_qs, urlsplit

from botocore.client import BaseClient

from tests.dynamo import ROOT, TABLE, create_table, mocked_aws, template
from tests.platforms.aws.roles import allows, needs, properties, resolve, statements_of
from wakewhen.accounts.organisations import Organisations
from wakewhen.model.settings import Settings
from wakewhen.model.values import encode
from wakewhen.platforms.aws.clients import client
from wakewhen.platforms.aws.dynamo import DynamoStore
from wakewhen.platforms.aws.ticks import Tick
from wakewhen.sandbox.workers import Workers
from wakewhen.schedules.timetable import Timetable
from wakewhen.storage.items import PENDING

HOST = "abc123.execute-api.us-east-1.amazonaws.com"


class AwsCall(NamedTuple):
    operation: str
    request: dict
    reply: dict


def gateway_routes():
    """Yield each resource, method and function that template.yaml gives the gateway."""
    for resource, methods in properties("Gateway")["DefinitionBody"]["paths"].items():
        for method, operation in methods.items():
            yield resource, method, re.search(r"\$\{(\w+)Function", json.dumps(operation))[1].lower()
    for name, function in template()["Resources"].items():
        for event in function.get("Properties", {}).get("Events", {}).values():
            if event["Type"] == "Api":
                yield event["Properties"]["Path"], event["Properties"]["Method"], name.removesuffix("Function").lower()


def route_of(method, path):
    """The most specific resource that matches, its parameters, and the function for this method if it has one."""
    routes = sorted(
        gateway_routes(), key=lambda route: [(part.count("{"), "+" in part) for part in route[0].split("/")]
    )
    for resource, *_ in routes:
        if found := re.fullmatch(
            re.sub(r"\{(\w+)\}", r"(?P<\1>[^/]+)", resource).replace("{proxy+}", "(?P<proxy>.+)"), path
        ):
            functions = {each: function for other, each, function in routes if other == resource}
            return resource, found.groupdict(), functions.get(method.lower())
    raise LookupError(path)


def proxy_event(method, target, body=None, headers=None):
    """The function that API Gateway would invoke, and with what."""
    path, query = urlsplit(target).path, parse_qs(urlsplit(target).query)
    resource, parameters, function = route_of(method, path)
    headers = {"Host": HOST, "X-Forwarded-Proto": "https", **(headers or {})}
    return function, {
        "resource": resource,
        "path": path,
        "httpMethod": method,
        "headers": headers,
        "multiValueHeaders": {name: [value] for name, value in headers.items()},
        "queryStringParameters": {name: values[-1] for name, values in query.items()} or None,
        "multiValueQueryStringParameters": query or None,
        "pathParameters": parameters or None,
        "requestContext": {"stage": "prod", "path": f"/prod{path}"},
        "body": body,
        "isBase64Encoded": False,
    }


class Account(ExitStack):
    """A call that the running function's role does not allow fails the test. `calls` has all that functions made."""

    def __init__(self, **parameters):
        super().__init__()
        defaults = {name: parameter["Default"] for name, parameter in template()["Parameters"].items()}
        self.names = {name: str(value) for name, value in (defaults | parameters).items()}
        self.calls, self.denied, self.stream = [], [], []
        self.concurrency = 1000
        self._ahead = 0
        self._handlers = {}
        self._running = []

    def __enter__(self):
        self.enter_context(mocked_aws())
        self._create_resources()
        self.store = DynamoStore(client("dynamodb"), TABLE)
        self.key = Organisations(self.store, self.clock, Settings()).create("acme")["key"]
        real = BaseClient._make_api_call
        self.enter_context(mock.patch.object(BaseClient, "_make_api_call", lambda *call: self._call(real, *call)))
        self.enter_context(mock.patch("wakewhen.platforms.aws.wiring.time", SimpleNamespace(time=self.clock)))
        self.enter_context(
            mock.patch("wakewhen.sandbox.workers.Workers", lambda n: self.enter_context(closing(Workers(n))))
        )
        # A function takes over its process's logging, and other tests share this one.
        for logger in (logging.getLogger(), logging.getLogger("wakewhen")):
            self.enter_context(mock.patch.multiple(logger, handlers=[*logger.handlers], propagate=True))
            self.callback(logger.setLevel, logger.level)
        return self

    def __exit__(self, *error):
        super().__exit__(*error)
        assert self.denied == []

    def clock(self):
        return time.time() + self._ahead

    def advance(self, seconds):
        self._ahead += seconds

    def environment(self, function):
        own = properties(f"{function.title()}Function").get("Environment", {}).get("Variables", {})
        return resolve(template()["Globals"]["Function"]["Environment"]["Variables"] | own, self.names)

    @contextmanager
    def running(self, function):
        """The function's handler, with its environment and its role in force."""
        self._running.append(function)
        try:
            with mock.patch.dict(os.environ, self.environment(function)):
                if function not in self._handlers:
                    self._handlers[function] = runpy.run_path(str(ROOT / f"functions/{function}/app.py"))["handler"]
                yield self._handlers[function]
        finally:
            self._running.pop()

    def may(self, function, action, resource, context):
        return allows(statements_of(f"{function.title()}Function", self.names), action, resource, context)

    def invoke(self, function, event):
        with self.running(function) as handler:
            return json.loads(json.dumps(handler(json.loads(json.dumps(event)), None)))

    def request(self, method, target, body=None, **headers):
        headers = {"Authorization": f"Bearer {self.key}", **headers}
        return self.invoke(*proxy_event(method, target, body and json.dumps(body), headers))

    def call(self, method, target, body=None, **headers):
        reply = self.request(method, target, body, **headers)
        assert reply["statusCode"] < 300, reply
        return json.loads(reply["body"])

    def browse(self, method, target, body=None, media_type=""):
        """Return the Location and the body of the reply to a request without a key."""
        reply = self.invoke(*proxy_event(method, target, body, {"Content-Type": media_type}))
        return reply["multiValueHeaders"].get("location", [None])[0], reply["body"]

    def dispatch(self):
        """Hand the stream's new outbox entries to dispatch. Returns its failures."""
        records, self.stream = self.stream, []
        return self.invoke("dispatch", {"Records": records})["batchItemFailures"]

    def schedules(self):
        names = [each["Name"] for each in client("scheduler").list_schedules(GroupName="wakewhen")["Schedules"]]
        return {name: client("scheduler").get_schedule(Name=name, GroupName="wakewhen") for name in names}

    def fire(self, watch):
        """Move on to the watch's next slot, and deliver its tick as the queue would."""
        timetable = Timetable(**self.firing(watch)["timetable"])
        due = timetable.time_of(timetable.slot_at(self.clock()) + 1)
        self.advance(timetable.interval)
        assert self.deliver(encode(Tick(watch["ref"], due, timetable.interval)).decode()) == []

    def firing(self, watch):
        return json.loads(self.schedules()[watch["ref"]]["Target"]["Input"])

    def deliver(self, *ticks):
        """Hand a batch of the tick queue's messages to check. Return the positions of those that failed."""
        records = [{"messageId": str(position), "body": body} for position, body in enumerate(ticks)]
        return [int(each["itemIdentifier"]) for each in self.invoke("check", {"Records": records})["batchItemFailures"]]

    def sent(self, operation):
        return [entry for call in self.calls if call.operation == operation for entry in call.request["Entries"]]

    def _create_resources(self):
        create_table(client("dynamodb"))
        client("scheduler").create_schedule_group(Name="wakewhen")
        self.names |= {
            "AWS::AccountId": "123456789012",
            "AWS::NoValue": "",
            "AWS::Partition": "aws",
            "AWS::Region": "us-east-1",
            "AWS::StackName": "wakewhen",
            "Bus": "wakewhen",
            "Bus.Arn": client("events").create_event_bus(Name="wakewhen")["EventBusArn"],
            "Schedules": "wakewhen",
            "Table": TABLE,
            "VaultKey.Arn": client("kms").create_key()["KeyMetadata"]["Arn"],
        }
        for queue in ("Ticks", "Webhooks"):
            self.names[queue] = client("sqs").create_queue(QueueName=queue)["QueueUrl"]
        for name in ("CheckFunction", "DeadLetters", "Logs", "SchedulerRole", "Table", "Ticks", "Webhooks"):
            self.names[f"{name}.Arn"] = f"arn:aws:test:::{name}"
        self.names["Table.StreamArn"] = "arn:aws:test:::stream"

    def _call(self, real, caller, operation, request):
        if not self._running:
            return real(caller, operation, request)
        for need in needs(caller.meta.service_model.service_name, operation, request, self.names):
            if not self.may(self._running[-1], *need):
                self.denied.append((self._running[-1], *need))
        if operation == "GetAccountSettings":
            return {"AccountLimit": {"UnreservedConcurrentExecutions": self.concurrency}}
        if operation == "Invoke":
            return {"Payload": io.BytesIO(json.dumps(self.invoke("check", json.loads(request["Payload"]))).encode())}
        reply = real(caller, operation, request)
        self.calls.append(AwsCall(operation, request, reply))
        for action in request.get("TransactItems", ()):
            if (row := action.get("Put", {}).get("Item", {})).get("l") == {"S": PENDING}:
                image = {**row, "b": {"B": base64.b64encode(row["b"]["B"]).decode()}}
                self.stream.append({"dynamodb": {"NewImage": image, "SequenceNumber": str(len(self.calls))}})
        return reply
