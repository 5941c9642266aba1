"""A client of MCP Events, written from the specification, and the endpoint that receives its webhooks."""

import base64
import json
import os
from unittest import mock

import trustme

from tests.site import Site
from wakewhen.net.http import sockets

VERSION = "2026-07-28"
EVENT = "watch.event"
STREAM_ID = "io.modelcontextprotocol/subscriptionId"
INVALID_PARAMS, NOT_FOUND, FORBIDDEN, EXHAUSTED, UNSUPPORTED, CALLBACK_ERROR = -32602, *range(-32023, -32028, -1)


def new_secret(size=32):
    return "whsec_" + base64.b64encode(os.urandom(size)).decode()


def rpc(method, request_id=1, **params):
    """The body and the headers of a request. One that takes an event's name is given `watch.event`."""
    headers = {"Accept": "application/json, text/event-stream", "MCP-Protocol-Version": VERSION, "Mcp-Method": method}
    if method.startswith("events/") and method != "events/list":
        headers["Mcp-Name"] = params.setdefault("name", EVENT)
    meta = {"io.modelcontextprotocol/protocolVersion": VERSION, "io.modelcontextprotocol/clientCapabilities": {}}
    return {"jsonrpc": "2.0", "id": request_id, "method": method, "params": {**params, "_meta": meta}}, headers


def frames(lines):
    """The messages in the lines of an SSE stream."""
    return (json.loads(line.removeprefix("data:")) for line in lines if line.startswith("data:"))


class Receiver(Site):
    """An https endpoint at /hook. It echoes challenges, and answers any other message with `status`.

    While it is open, this process and any service that it starts trust its certificate.
    """

    def __init__(self, folder):
        ca = trustme.CA()
        self.ca_file = str(folder / "receiver-ca.pem")
        ca.cert_pem.write_to_path(self.ca_file)
        super().__init__(ca)
        self.status, self.secret = 204, new_secret()
        self.hook = self.handle("/hook", self._answer)

    def __enter__(self):
        self._trust = mock.patch.dict(os.environ, REQUESTS_CA_BUNDLE=self.ca_file)
        self._trust.start()
        sockets._context.cache_clear()
        return super().__enter__()

    def __exit__(self, *error):
        super().__exit__(*error)
        self._trust.stop()
        sockets._context.cache_clear()

    def delivery(self, **changes):
        return {"mode": "webhook", "url": self.hook, "secret": self.secret, **changes}

    def deliveries(self):
        """The requests, without the verifications."""
        return [each for each in self.requests if json.loads(each.body).get("type") != "verification"]

    def bodies(self):
        return [json.loads(each.body) for each in self.deliveries()]

    def emitted(self):
        """What each event's monitor emitted, or the type of a message that is no event."""
        return [body.get("type") or body["data"]["data"] for body in self.bodies()]

    def _answer(self, exchange):
        body = json.loads(exchange.body)
        if body.get("type") == "verification":
            exchange.reply(json.dumps({"challenge": body["challenge"]}), type="application/json")
        else:
            exchange.reply(status=self.status)


class Subscriber:
    """Calls a World with one key."""

    def __init__(self, world, key=...):
        self.world, self.key = world, key

    def post(self, method, **params):
        body, headers = rpc(method, **params)
        return self.world.call("POST", "/mcp", body, key=self.key, headers=headers)

    def result(self, method, **params):
        reply = self.post(method, **params).json()
        assert reply.get("result", {}).get("resultType") == "complete", reply
        return reply["result"]

    def error(self, method, **params):
        return self.post(method, **params).json()["error"]

    def poll(self, cursor=None, **params):
        return self.result("events/poll", cursor=cursor, **params)

    def subscribe(self, receiver, **params):
        return self.result("events/subscribe", **{"delivery": receiver.delivery(), **params})

    def emit(self, *values, **fields):
        """Start a monitor that emits these values at once."""
        return self.world.monitor("; ".join(f"emit({json.dumps(each)})" for each in values), self.key, **fields)


def deliver_queued(world, attempt=1):
    """Make one attempt at each queued message. Those to be tried again stay queued, and their delays are returned."""
    queued, world.queued = world.queued, []
    delays = [world.deliverer.deliver(ref, number, attempt) for ref, number in queued]
    world.queued += [each for each, delay in zip(queued, delays, strict=True) if delay]
    world.dispatch()
    return [delay for delay in delays if delay]
