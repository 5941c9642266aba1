"""A loop on Lambda's Runtime API that streams replies, which Python's own runtime cannot.

The layer's `bin/stream` runs this module in that runtime's place. The function's handler must be a Bridge.
"""

import base64
import importlib
import json
import os
from http.client import HTTPConnection, HTTPResponse

from wakewhen.model.values import encode
from wakewhen.platforms.aws.gateway.proxy import Bridge, Headers
from wakewhen.platforms.aws.metrics import logger

RUNTIME = "/2018-06-01/runtime"
INVOCATION_ID = "Lambda-Runtime-Invocation-Id"
ERROR_TYPE = "Lambda-Runtime-Function-Error-Type"
ERROR_BODY = "Lambda-Runtime-Function-Error-Body"
STREAMED = {
    "Lambda-Runtime-Function-Response-Mode": "streaming",
    "Content-Type": "application/vnd.awslambda.http-integration-response",
    "Transfer-Encoding": "chunked",
    "Trailer": f"{ERROR_TYPE}, {ERROR_BODY}",
}
END_OF_PRELUDE = bytes(8)


def _described(error: Exception) -> bytes:
    return encode({"errorType": type(error).__name__, "errorMessage": "See the function's log."})


def _finish(runtime: HTTPConnection) -> None:
    with runtime.getresponse() as response:
        response.read()
        if response.status != 202:
            logger.error("Lambda did not accept a reply", status=response.status)


def _report(runtime: HTTPConnection, path: str, error: Exception, headers: dict[str, str]) -> None:
    runtime.request("POST", path, _described(error), {**headers, ERROR_TYPE: f"Function.{type(error).__name__}"})
    _finish(runtime)


class StreamedReply:
    def __init__(self, runtime: HTTPConnection, invocation: HTTPResponse) -> None:
        self._runtime = runtime
        self._path = f"{RUNTIME}/invocation/{invocation.headers['Lambda-Runtime-Aws-Request-Id']}"
        self._echo = {INVOCATION_ID: found} if (found := invocation.headers[INVOCATION_ID]) else {}
        self._started = False
        self._empty = True

    def start(self, status: int, headers: Headers) -> None:
        self._runtime.putrequest("POST", f"{self._path}/response")
        for name, value in (STREAMED | self._echo).items():
            self._runtime.putheader(name, value)
        self._runtime.endheaders()
        self._started = True
        prelude = {"statusCode": status, "headers": {name: ", ".join(values) for name, values in headers.items()}}
        self._chunk(encode(prelude) + END_OF_PRELUDE)

    def write(self, data: bytes) -> None:
        # An empty chunk would end the stream.
        if data:
            self._chunk(data)
            self._empty = False

    def end(self) -> None:
        # API Gateway is reported to hang on a stream with nothing after its prelude.
        if self._empty:
            self._chunk(b"\n")
        self._close("")

    def fail(self, error: Exception) -> None:
        if self._started:
            body = base64.b64encode(_described(error)).decode()
            self._close(f"{ERROR_TYPE}: Function.{type(error).__name__}\r\n{ERROR_BODY}: {body}\r\n")
        else:
            _report(self._runtime, f"{self._path}/error", error, self._echo)

    def _chunk(self, data: bytes) -> None:
        self._runtime.send(b"%x\r\n%b\r\n" % (len(data), data))

    def _close(self, trailers: str) -> None:
        self._runtime.send(f"0\r\n{trailers}\r\n".encode())
        _finish(self._runtime)


def serve_next(runtime: HTTPConnection, bridge: Bridge) -> None:
    runtime.request("GET", f"{RUNTIME}/invocation/next")
    invocation = runtime.getresponse()
    event = json.load(invocation)
    if invocation.status != 200:
        raise SystemExit(f"Lambda's Runtime API answered {invocation.status}")
    # boto3 passes this on, and Lambda detects loops by it.
    os.environ["_X_AMZN_TRACE_ID"] = invocation.headers.get("Lambda-Runtime-Trace-Id", "")
    reply = StreamedReply(runtime, invocation)
    try:
        bridge.serve(event, reply)
    except Exception as error:  # noqa: BLE001 - the process's boundary
        logger.exception("The handler failed")
        reply.fail(error)
    else:
        reply.end()


def main() -> None:
    runtime = HTTPConnection(os.environ["AWS_LAMBDA_RUNTIME_API"])
    module, _, name = os.environ["_HANDLER"].rpartition(".")
    try:
        bridge = getattr(importlib.import_module(module), name)
    except Exception as error:
        _report(runtime, f"{RUNTIME}/init/error", error, {})
        raise
    while True:
        serve_next(runtime, bridge)


if __name__ == "__main__":
    main()
