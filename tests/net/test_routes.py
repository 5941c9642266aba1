"""Being offline is told apart from a site that is down, by local evidence alone."""

import errno
import socket

import pytest

from tests.net.loopback import Network, failure_of
from wakewhen.model.errors import CheckFailed
from wakewhen.net import routes
from wakewhen.net.addresses import AddressRule
from wakewhen.net.http.web import RequestsWeb
from wakewhen.net.ports import Fetch, ResolverFailed

V4, V6 = "192.0.2.1", "2001:db8::1"
NO_ROUTE, REFUSED = OSError(errno.ENETUNREACH, "Network is unreachable"), OSError(errno.ECONNREFUSED, "Refused")
HEADING, BRIDGE, DEFAULT = "Iface Destination Gateway\n", "docker0 000011AC 00000000\n", "eth0 00000000 010200C0\n"


@pytest.fixture
def set_routes(tmp_path, monkeypatch):
    monkeypatch.setattr(routes, "TABLES", tmp_path)
    (tmp_path / "ipv6_route").write_text(f"{'0' * 32} 00 {'0' * 32} 00 lo\n")
    return lambda online: (tmp_path / "route").write_text(HEADING + BRIDGE + DEFAULT * online)


@pytest.mark.parametrize(
    ("errors", "online", "code"),
    [
        ({V4: NO_ROUTE}, False, "offline"),
        ({V6: NO_ROUTE, V4: NO_ROUTE}, True, "offline"),
        ({V6: NO_ROUTE}, False, "offline"),
        ({V6: NO_ROUTE}, True, "unreachable"),
        ({V4: REFUSED, V6: NO_ROUTE}, True, "unreachable"),
        ({V4: REFUSED}, False, "unreachable"),
        ({V4: TimeoutError(), V6: NO_ROUTE}, True, "timeout"),
    ],
)
def test_only_a_lack_of_any_route_is_being_offline(set_routes, errors, online, code):
    set_routes(online)
    network = Network({"a.example": list(errors)}, errors)
    web = RequestsWeb(AddressRule("a.example", network.resolve, network.connect))
    assert failure_of(web.fetch, Fetch("http://a.example/")).code == code


@pytest.mark.parametrize(
    ("error", "online", "kind", "code"),
    [
        (socket.EAI_AGAIN, False, CheckFailed, "offline"),
        (socket.EAI_AGAIN, True, ResolverFailed, "unreachable"),
        (socket.EAI_NONAME, True, CheckFailed, "unreachable"),
    ],
)
def test_a_lookup_without_an_answer_does_not_show_that_the_site_is_down(set_routes, error, online, kind, code):
    def resolve(host):
        raise socket.gaierror(error, "failed")

    set_routes(online)
    with pytest.raises(CheckFailed) as raised:
        RequestsWeb(AddressRule("", resolve, Network().connect)).fetch(Fetch("http://a.example/"))
    assert (raised.type, raised.value.failure.code) == (kind, code)


@pytest.mark.parametrize("sent", [b"", b"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nhalf"])
def test_a_connection_that_stalls_as_its_route_goes_is_being_offline(web, site, monkeypatch, sent):
    request = Fetch(site.handle("/", lambda exchange: exchange.write(sent) or exchange.pause()), seconds=0.3)
    assert failure_of(web.fetch, request).code == "timeout"
    monkeypatch.setattr(routes, "has_lost_route", lambda address, port: True)
    assert failure_of(web.fetch, request).code == "offline"
