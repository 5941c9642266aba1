"""`make sam-local`: deploys to the emulator, and writes the files that `sam local` needs to use it."""

import json
import shutil
import signal
import socket
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

from tests.dynamo import NO_ACCOUNT, ROOT
from tests.stack.emulator import ARCHITECTURE, PARAMETERS, SAM, STACK, Api, Emulator, sam, wakewhen

FOLDER = Path(".aws-sam/local")
OVERRIDES = " ".join(f"{name}={value}" for name, value in PARAMETERS.items())
MONITOR = {"name": "sample", "script": "if (!state.said) emit({hello: 'world'}); state.said = true", "interval": 3600}


def addresses():
    """Return the address for the emulator to listen on, and the name by which containers reach it.

    Docker Desktop forwards a name to loopback. With Docker Engine, containers reach the host only on their bridge.
    """
    with suppress(OSError, subprocess.CalledProcessError):
        command = ["docker", "network", "inspect", "bridge", "--format", "{{(index .IPAM.Config 0).Gateway}}"]
        bridge = subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()
        if bridge:
            socket.create_server((bridge, 0)).close()
            return bridge, bridge
    return "127.0.0.1", "host.docker.internal"


def write_files(aws, stack, api, endpoint, folder):
    """Write env.json, and the sample events with a real key and watch in place of their placeholders."""
    variables = {}
    for name, function in stack.items():
        if name.endswith("Function"):
            deployed = aws.client("lambda").get_function_configuration(FunctionName=function)
            variables[name] = deployed["Environment"]["Variables"] | {"AWS_ENDPOINT_URL": endpoint}
    (folder / "events").mkdir(parents=True, exist_ok=True)
    (folder / "env.json").write_text(json.dumps(variables, indent=2))

    watch = api.call("POST", "/v1/monitors", MONITOR)
    for sample in (ROOT / "events").glob("*.json"):
        text = sample.read_text().replace("m-1a2b3c4d", watch["ref"]).replace("mon_YOUR_SECRET", watch["monitor"])
        (folder / "events" / sample.name).write_text(text.replace("wk_YOUR_KEY", api.key))


def instructions(key):
    program = "sam" if shutil.which("sam") else (SAM / "sam").relative_to(ROOT)
    options = (
        f"--env-vars {FOLDER}/env.json --region {NO_ACCOUNT['AWS_DEFAULT_REGION']} --parameter-overrides {OVERRIDES}"
    )
    return f"""
The emulator runs until you press Ctrl-C. In another terminal:

  {program} local invoke ApiFunction --event {FOLDER}/events/api-start.json {options}
  {program} local start-api {options}
  curl -H 'Authorization: Bearer {key}' http://127.0.0.1:3000/v1/watches

Each event in {FOLDER}/events starts with its function's name. After a change to the code:

  {program} build --parameter-overrides Architecture={ARCHITECTURE}
"""


def main():
    host, name_in_containers = addresses()
    print("Building, and deploying to the emulator. This takes a minute or two.", flush=True)
    sam("build", "--parameter-overrides", f"Architecture={ARCHITECTURE}")
    # A container gets whatever credentials SAM finds, so the emulator must accept any.
    with tempfile.TemporaryDirectory() as scratch, Emulator(Path(scratch), host, enforces_iam=False) as aws:
        stack = aws.deploy(STACK, ROOT / ".aws-sam/build/template.yaml", PARAMETERS)
        key = json.loads(wakewhen("org", "create", "local", "--stack", STACK, "--json", folder=scratch))["key"]
        write_files(
            aws, stack, Api(aws, stack["Gateway"], key), f"http://{name_in_containers}:{aws.port}", ROOT / FOLDER
        )
        print(instructions(key), flush=True)
        signal.pause()


if __name__ == "__main__":
    # The emulator has its own process group, so it must be stopped however this process is.
    for stop in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        main()
