"""One service for all of the command's tests, and ways to run the command against it."""

import json
import os
import subprocess

import pytest
from click.testing import CliRunner

from tests.served import COMMAND, Served
from wakewhen.cli import main
from wakewhen.client import Client


@pytest.fixture(scope="session")
def served(tmp_path_factory):
    with Served(tmp_path_factory.mktemp("served")) as running:
        yield running


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """The test's own data folder, with none of the user's settings."""
    for name in [name for name in os.environ if name.startswith("WAKEWHEN_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("WAKEWHEN_DATA_DIR", str(tmp_path / "data"))
    monkeypatch.chdir(tmp_path)
    return tmp_path / "data"


@pytest.fixture
def client(served, monkeypatch):
    """Points the command at the service too."""
    monkeypatch.setenv("WAKEWHEN_URL", served.url)
    monkeypatch.setenv("WAKEWHEN_API_KEY", served.key)
    with Client() as connected:
        yield connected


@pytest.fixture
def run():
    """Runs the command in this process, and asserts its exit code."""

    def invoke(*arguments, code=0, stdin=None):
        result = CliRunner().invoke(main, [str(each) for each in arguments], stdin, catch_exceptions=False, color=True)
        assert result.exit_code == code, result.output
        if "--json" in arguments:
            result.values = [json.loads(line) for line in result.stdout.splitlines()]
            result.value = result.values[0] if result.values else None
        return result

    return invoke


@pytest.fixture
def spawn():
    """Starts the command in a process of its own, which does not outlast the test."""
    processes = []

    def start(*arguments, **options):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        processes.append(subprocess.Popen([*COMMAND, *map(str, arguments)], **pipes | options))
        return processes[-1]

    yield start
    for process in processes:
        with process:
            process.terminate()
