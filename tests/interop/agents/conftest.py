"""A new machine and a scripted model for each test. What they print is shown if the test fails."""

from contextlib import closing

import pytest

from tests.interop.agents.machine import Machine
from tests.interop.agents.model import ScriptedModel


@pytest.fixture
def machine(tmp_path_factory):
    # A short path, since sockets are made in it.
    with closing(Machine(tmp_path_factory.mktemp("home"))) as made:
        yield made
        print(*(terminal.screen() for terminal in made.terminals))


@pytest.fixture
def model(site):
    scripted = ScriptedModel(site)
    yield scripted
    print(*(turn.news[-1000:] for turn in scripted.turns), sep="\n\n")
