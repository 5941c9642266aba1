import pytest

from tests.platforms.aws.account import Account


@pytest.fixture
def account():
    with Account(AllowHosts="127.0.0.1") as account:
        yield account


@pytest.fixture
def start(account, site):
    """Starts a watch for "In stock" on the site's /lamp, which is sold out."""
    site.serve("/lamp", "Sold out")

    def start(**more):
        conditions = [{"id": "stock", "type": "text_contains", "value": "In stock"}]
        body = {"url": site.url("/lamp"), "conditions": conditions, "intervalSeconds": 60, "ttlSeconds": 86400}
        return account.call("POST", "/v1/watches", body | more)

    return start
