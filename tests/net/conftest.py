import pytest
import trustme

from tests.net.loopback import connect_to_loopback, resolve_to_loopback
from tests.site import Site
from wakewhen.net.addresses import AddressRule
from wakewhen.net.http.web import RequestsWeb


@pytest.fixture(scope="session")
def ca():
    return trustme.CA()


@pytest.fixture(scope="session")
def ca_file(ca, tmp_path_factory):
    path = tmp_path_factory.mktemp("ca") / "ca.pem"
    ca.cert_pem.write_to_path(path)
    return str(path)


@pytest.fixture
def other_site():
    with Site() as site:
        yield site


@pytest.fixture(params=["http", "https"])
def any_site(request, ca):
    with Site(ca if request.param == "https" else None) as site:
        yield site


@pytest.fixture
def rule():
    """Every name leads to loopback."""
    return AddressRule("127.0.0.1", resolve_to_loopback, connect_to_loopback)


@pytest.fixture
def web(rule, ca_file):
    web = RequestsWeb(rule, ca_file)
    yield web
    web.close()
