"""SAM CLI and ministack as processes, and a client of the API that they deploy."""

import os
import platform
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import requests

from tests.dynamo import NO_ACCOUNT, ROOT
from wakewhen.platforms.aws.clients import client

SAM = ROOT / ".tools/sam/bin"
MINISTACK = ROOT / ".tools/ministack/bin"
ARCHITECTURE = "x86_64" if platform.machine() == "x86_64" else "arm64"
STACK = "wakewhen"
PARAMETERS = {"Architecture": ARCHITECTURE, "ResponseMode": "buffered"}


def eventually(look, seconds=60):
    """The first thing that `look` finds."""
    deadline = time.monotonic() + seconds
    while not (found := look()):
        assert time.monotonic() < deadline, f"not seen within {seconds} s"
        time.sleep(0.5)
    return found


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def output_of(command, environment):
    done = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def sam(*arguments, endpoint="http://127.0.0.1:1", program="sam"):
    # SAM's own environment has the python3.13 that a build looks for.
    path = f"{SAM}{os.pathsep}{os.environ['PATH']}"
    environment = {**os.environ, **NO_ACCOUNT, "SAM_CLI_TELEMETRY": "0", "AWS_ENDPOINT_URL": endpoint, "PATH": path}
    return output_of([SAM / program, *arguments], environment)


def wakewhen(*arguments, folder, **variables):
    environment = {**os.environ, "WAKEWHEN_DATA_DIR": str(folder), **variables}
    return output_of([Path(sys.executable).with_name("wakewhen"), *arguments], environment)


@contextmanager
def listening(command, environment, port, log, folder, host="127.0.0.1"):
    """A process, once it listens. It ends together with its children."""

    def is_up():
        assert process.poll() is None, log.read_text()
        with socket.socket() as probe:
            return probe.connect_ex((host, port)) == 0

    with log.open("w") as output:
        process = subprocess.Popen(
            command, env=environment, cwd=folder, stdout=output, stderr=output, start_new_session=True
        )
    try:
        eventually(is_up)
        yield
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()


class Emulator(ExitStack):
    """Inside it, boto3 in this process speaks to ministack. The functions' environments get the `variables`."""

    client = staticmethod(client)

    def __init__(self, folder, host="127.0.0.1", enforces_iam=True, **variables):
        super().__init__()
        self.folder, self.host, self.enforces_iam = folder, host, enforces_iam
        self.variables = variables
        self.port = free_port()
        self.url = f"http://{host}:{self.port}"
        self.environment = {**NO_ACCOUNT, "AWS_ENDPOINT_URL": self.url}

    def __enter__(self):
        settings = {
            "AUTH": str(self.enforces_iam).lower(),
            "BIND_HOST": self.host,
            "GATEWAY_PORT": str(self.port),
            "IOT_MTLS_ENABLED": "0",
            "SFTP_ENABLED": "0",
            "PATH": f"{MINISTACK}{os.pathsep}{os.defpath}",
            "TMPDIR": str(self.folder),
            **self.variables,
        }
        command, log = [MINISTACK / "python", ROOT / "tests/stack/run_ministack.py"], self.folder / "ministack.log"
        self.enter_context(listening(command, self.environment | settings, self.port, log, self.folder, self.host))
        self.enter_context(mock.patch.dict(os.environ, self.environment))
        self.callback(client.cache_clear)
        return self

    def deploy(self, name, template, parameters):
        """The stack's resources, from logical to physical id."""
        overrides = [f"{key}={value}" for key, value in parameters.items()]
        options = ["--no-confirm-changeset", "--no-progressbar", "--resolve-s3", "--capabilities", "CAPABILITY_IAM"]
        named = ["--stack-name", name, "--template-file", template, "--parameter-overrides", *overrides]
        sam("deploy", *options, *named, endpoint=self.url)
        resources = client("cloudformation").describe_stack_resources(StackName=name)["StackResources"]
        return {resource["LogicalResourceId"]: resource["PhysicalResourceId"] for resource in resources}


@dataclass
class Api:
    """The deployed API, with one key. ministack tells APIs apart by the Host header."""

    aws: Emulator
    gateway: str
    key: str

    @property
    def url(self):
        return f"{self.aws.url}/prod"

    @property
    def headers(self):
        return {"Host": f"{self.gateway}.execute-api.localhost:{self.aws.port}", "Authorization": f"Bearer {self.key}"}

    def request(self, method, path, body=None, **headers):
        return requests.request(method, self.url + path, json=body, headers=self.headers | headers, timeout=120)

    def browse(self, method, path, body=None, media_type=None):
        """Return the Location and the body of the reply to a request without a key, as if it came over TLS."""
        headers = {"Host": self.headers["Host"], "Content-Type": media_type, "X-Forwarded-Proto": "https"}
        reply = requests.request(
            method, self.url + path, data=body, headers=headers, allow_redirects=False, timeout=120
        )
        return reply.headers.get("Location"), reply.text

    def call(self, method, path, body=None, **headers):
        reply = self.request(method, path, body, **headers)
        assert reply.ok, f"{reply.status_code} {reply.text}"
        return reply.json()

    def events(self, watch, seconds=60):
        """By long poll."""
        return eventually(lambda: self.call("GET", f"/m/{watch['monitor']}?format=json")["events"], seconds)
