import time

import pytest

from tests.subscriber import Receiver, Subscriber


@pytest.fixture
def receiver(tmp_path):
    with Receiver(tmp_path) as receiver:
        yield receiver


@pytest.fixture
def world(receiver, make_world, request):
    """It trusts the receiver, and its clock starts at the real time, which signatures are checked against."""
    world = make_world(getattr(request, "param", "sqlite"), max_monitors=100)
    world.now = time.time()
    return world


@pytest.fixture
def client(world):
    return Subscriber(world)
