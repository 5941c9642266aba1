"""Scripts are tested as the service runs them: through a real worker."""

import json

import pytest

from wakewhen.model.errors import ToolError


def sample_tools(app, tool, arguments):
    """`give` returns its `value`, `echo` how it was called, and `fail` fails."""
    if tool == "fail":
        raise ToolError("the tracker is down")
    return json.dumps(arguments["value"] if tool == "give" else [app, tool, arguments]).encode()


@pytest.fixture
def workers(shared_workers):
    return shared_workers


@pytest.fixture
def run(workers):
    def run(script, state=b"{}", emits=60, call=sample_tools, seconds=30):
        return workers.run(script, state, emits, call, seconds)

    return run
