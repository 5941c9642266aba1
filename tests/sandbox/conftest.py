"""Pools of real worker processes."""

import pytest

from wakewhen.sandbox.workers import Workers


@pytest.fixture
def workers():
    started = Workers(1)
    yield started
    started.close()
