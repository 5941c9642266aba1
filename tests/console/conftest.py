"""A headless browser, and one served process in which each test has an organisation of its own."""

import os
import secrets
import shutil
import time
from contextlib import closing

import pytest
import trustme
from playwright.sync_api import expect, sync_playwright

from tests.console.tab import SCREENS, Console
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


# Playwright keeps an event loop running in this thread, so it must be gone before other packages' tests start.
@pytest.fixture(scope="package")
def browser(program):
    expect.set_options(timeout=30_000)
    with (
        sync_playwright() as playwright,
        closing(playwright.chromium.launch(executable_path=program, args=OFFLINE)) as it,
    ):
        yield it


@pytest.fixture(scope="package")
def authority():
    """A certificate authority that the service trusts."""
    return trustme.CA()


@pytest.fixture(scope="package")
def shared_service(program, authority, tmp_path_factory):
    folder = tmp_path_factory.mktemp("console")
    authority.cert_pem.write_to_path(folder / "authority.pem")
    with Served(folder, REQUESTS_CA_BUNDLE=str(folder / "authority.pem")) as served:
        yield served


@pytest.fixture
def served(shared_service):
    (database,) = shared_service.data.glob("*.db")
    with closing(SqliteStore(database)) as store:
        shared_service.key = Organisations(store, time.time, Settings()).create(secrets.token_hex(4))["key"]
    return shared_service


@pytest.fixture
def screen():
    return "desktop"


@pytest.fixture
def console(browser, served, screen):
    """A test also fails if the browser logs an error that it did not expect."""
    with closing(browser.new_context(locale="en-GB", **SCREENS[screen])) as context:
        opened = Console(context.new_page(), served)
        yield opened
        assert opened.errors == []
