"""Pools of real worker processes."""

import pytest

from wakewhen.sandbox import pool


@pytest.fixture
def workers():
    started = pool.Workers(1)
    yield started
    started.close()
