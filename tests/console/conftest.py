"""A headless browser, and one served process in which each test has an organisation of its own."""

import os
import secrets
import shutil
import time
from contextlib import closing

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.console.console import Console
from tests.served import Served
from wakewhen.accounts.organisations import Organisations
from wakewhen.model.settings import Settings
from wakewhen.platforms.local.sqlite import SqliteStore

BROWSERS = ("chromium", "chromium-browser", "google-chrome")
OFFLINE = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="session")
def program():
    named = os.environ.get("WAKEWHEN_TEST_BROWSER")
    found = next(filter(None, map(shutil.which, [named] if named else BROWSERS)), None)
    if found is None:
        give_up = pytest.fail if named or os.environ.get("CI") == "true" else pytest.skip
        give_up("The console's tests need a browser: install chromium, or name one in WAKEWHEN_TEST_BROWSER.")
    return found


# Playwright keeps an event loop running in this thread, so it must be gone before other modules' tests start.
@pytest.fixture(scope="module")
def browser(program):
    expect.set_options(timeout=30_000)
    with (
        sync_playwright() as playwright,
        closing(playwright.chromium.launch(executable_path=program, args=OFFLINE)) as it,
    ):
        yield it


@pytest.fixture(scope="session")
def shared_service(program, tmp_path_factory):
    with Served(tmp_path_factory.mktemp("console")) as served:
        yield served


@pytest.fixture
def served(shared_service):
    (database,) = shared_service.data.glob("*.db")
    with closing(SqliteStore(database)) as store:
        shared_service.key = Organisations(store, time.time, Settings()).create(secrets.token_hex(4))["key"]
    return shared_service


@pytest.fixture
def console(browser, served):
    """A test also fails if the browser logs an error that it did not expect."""
    with closing(browser.new_context(locale="en-GB")) as context:
        opened = Console(context.new_page(), served)
        yield opened
        assert opened.errors == []
