"""Fixtures that tests of several packages share."""

from contextlib import ExitStack, closing

import pytest

from tests.served import Served
from tests.site import Site


@pytest.fixture(scope="session")
def shared_workers():
    from wakewhen.sandbox.workers import Workers

    with closing(Workers(2)) as workers:
        yield workers


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with Served(tmp_path_factory.mktemp("served")) as running:
        yield running


@pytest.fixture
def site():
    with Site() as served:
        yield served


@pytest.fixture
def make_world(tmp_path, shared_workers, site):
    """Takes settings, and `store="dynamo"` for DynamoDB in place of SQLite."""
    from tests.world import World
    from wakewhen.platforms.local.sqlite import SqliteStore

    with ExitStack() as exits:

        def make(store="sqlite", **settings):
            notices = []
            if store == "dynamo":
                from tests.dynamo import dynamo_store

                opened = exits.enter_context(dynamo_store(notices.append))
            else:
                opened = exits.enter_context(closing(SqliteStore(tmp_path / "world.db", notices.append)))
            site.serve("/page", "<p>Nothing yet</p>")
            return World(opened, notices, tmp_path, shared_workers, site, **settings)

        yield make


@pytest.fixture
def world(make_world):
    return make_world()
