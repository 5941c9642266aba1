import threading

import pytest

from tests.net.loopback import Network, failure_of
from tests.site import Site
from wakewhen.net import resolver
from wakewhen.net.addresses import AddressRule
from wakewhen.net.http.web import RequestsWeb
from wakewhen.net.ports import Fetch

PUBLIC, PUBLIC_TOO, PUBLIC_V6 = "93.184.216.34", "93.184.216.35", "2606:2800:220:1::1"
NOT_PUBLIC = [
    *("127.0.0.1", "127.8.8.8", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.7.7", "100.64.0.1"),
    *("192.0.0.9", "192.0.2.1", "198.18.0.1", "224.0.0.1", "240.0.0.1", "255.255.255.255", "::", "::1"),
    *("::127.0.0.1", "::ffff:127.0.0.1", "::ffff:10.0.0.1", "fec0::1", "fe80::1", "fd00::1", "ff02::1"),
    *("64:ff9b::a00:1", "64:ff9b:1::1", "2002:a00:1::1", "2001:0:a00:1::1", "2001:db8::1", "3fff::1"),
]


def web_on(network, allow="", ca_file=None):
    return RequestsWeb(AddressRule(allow, network.resolve, network.connect), ca_file)


@pytest.mark.parametrize("address", NOT_PUBLIC)
def test_an_address_that_is_not_public_is_never_dialled(address, site):
    network = Network({"a.example": [address]})
    web = web_on(network)
    for host in ("a.example", f"[{address}]" if ":" in address else address):
        url = site.url("/", host)
        assert failure_of(web.admit, url).code == "url_forbidden"
        assert failure_of(web.fetch, Fetch(url)).code == "url_forbidden"
        assert failure_of(web.send, url, {}, b"{}").code == "url_forbidden"
    assert network.dialled == []


@pytest.mark.parametrize("host", ["2130706433", "0x7f.1", "127.1", "0177.0.0.1", "localhost"])
def test_other_spellings_of_loopback_are_judged_by_what_they_resolve_to(host, site):
    network = Network({host: ["127.0.0.1"]})
    assert failure_of(web_on(network).fetch, Fetch(site.url("/", host))).code == "url_forbidden"
    assert network.dialled == []


def test_the_systems_resolver_and_connector_are_the_default(site):
    site.serve("/", "here")
    assert RequestsWeb(AddressRule("127.0.0.1")).fetch(Fetch(site.url("/", "localhost"))).body == b"here"


def test_the_refusal_names_the_setting_and_not_the_address():
    message = failure_of(
        web_on(Network({"wiki.example": ["10.9.8.7"]})).admit, "http://wiki.example/?q=private"
    ).message
    assert "WAKEWHEN_ALLOW_HOSTS" in message
    assert "AllowHosts" in message
    assert "wiki.example" in message
    assert "10.9.8.7" not in message
    assert "private" not in message


@pytest.mark.parametrize("address", [PUBLIC, PUBLIC_V6])
def test_the_address_that_was_judged_is_dialled_under_the_sites_name(address, ca, ca_file):
    network = Network({"a.example": ["10.0.0.1", address]})
    with Site(ca, ["a.example"]) as site:
        named = []
        site.context.sni_callback = lambda _, name, __: named.append(name)
        site.serve("/", "here")
        assert web_on(network, ca_file=ca_file).fetch(Fetch(site.url("/", "a.example"))).body == b"here"
    assert (network.looked_up, network.dialled, named) == (["a.example"], [address], ["a.example"])
    assert site.requests[0].headers["Host"] == f"a.example:{site.port}"


def test_a_name_that_turns_private_is_refused_from_then_on(site, monkeypatch):
    monkeypatch.setattr(resolver, "_KEPT_SECONDS", 0)
    network = Network({"a.example": [PUBLIC]})
    web = web_on(network)
    web.admit(site.url("/", "a.example"))
    network.names["a.example"] = ["127.0.0.1"]
    assert failure_of(web.fetch, Fetch(site.url("/", "a.example"))).code == "url_forbidden"
    assert network.dialled == []


def test_every_hop_of_a_redirect_is_judged(site):
    network = Network({"a.example": [PUBLIC], "inside.example": ["10.0.0.1"]})
    site.serve("/", status=302, headers={"Location": site.url("/", "inside.example")})
    assert failure_of(web_on(network).fetch, Fetch(site.url("/", "a.example"))).code == "url_forbidden"
    assert network.dialled == [PUBLIC]


def test_the_next_answer_is_tried_and_families_take_turns(site):
    errors = {PUBLIC_V6: TimeoutError(), PUBLIC: ConnectionRefusedError()}
    network = Network({"a.example": [PUBLIC_V6, PUBLIC_V6 + "1", PUBLIC, PUBLIC_TOO]}, errors)
    site.serve("/", "here")
    assert web_on(network).fetch(Fetch(site.url("/", "a.example"))).status == 200
    assert network.dialled == [PUBLIC_V6, PUBLIC, PUBLIC_V6 + "1"]


@pytest.mark.parametrize(("error", "code"), [(TimeoutError(), "timeout"), (ConnectionRefusedError(), "unreachable")])
def test_a_host_that_takes_no_connection_has_a_named_failure(error, code):
    web = web_on(Network({"a.example": [PUBLIC]}, {PUBLIC: error}))
    assert failure_of(web.fetch, Fetch("http://a.example/")).code == code


def test_a_name_that_does_not_resolve_is_admitted_but_unreachable():
    web = web_on(Network())
    web.admit("https://new.example/")
    assert failure_of(web.fetch, Fetch("https://new.example/")).code == "unreachable"


def test_a_resolver_that_hangs_times_out_and_holds_up_no_other_name(site):
    release, asked = threading.Event(), []

    def resolve(host):
        asked.append(host)
        if host == "hung.example":
            release.wait()
        return [PUBLIC]

    web = RequestsWeb(AddressRule("", resolve, Network().connect))
    for _ in range(3):
        assert failure_of(web.fetch, Fetch(site.url("/", "hung.example"), seconds=0.05)).code == "timeout"
    assert web.fetch(Fetch(site.url("/", "well.example"))).status == 404
    assert asked == ["hung.example", "well.example"]
    release.set()


@pytest.mark.parametrize(
    ("allow", "host", "allowed"),
    [
        ("wiki.example", "wiki.example", True),
        (" Wiki.Example. , other.example,", "WIKI.example", True),
        ("10.0.0.0/8", "wiki.example", True),
        ("10.1.2.3", "10.1.2.3", True),
        ("[::1]", "[::1]", True),
        ("fd00::/8", "[fd00::7]", True),
        ("bücher.example", "bücher.example", True),
        ("example", "wiki.example", False),
        ("wiki.example", "10.1.2.3", False),
        ("10.0.0.0/16", "wiki.example", False),
    ],
)
def test_the_operator_may_allow_names_and_networks(allow, host, allowed, site):
    network = Network({"wiki.example": ["10.1.2.3"], "xn--bcher-kva.example": ["10.1.2.3"]})
    fetch, request = web_on(network, allow).fetch, Fetch(site.url("/", host))
    assert fetch(request).status == 404 if allowed else failure_of(fetch, request).code == "url_forbidden"


def test_only_what_the_operator_wrote_is_exempt():
    rule = AddressRule("wiki.example,10.0.0.0/8,::1", Network().resolve)
    assert all(map(rule.exempts, ["wiki.example", "Wiki.Example.", "10.2.3.4", "::1", "[::1]"]))
    assert not any(map(rule.exempts, ["a.wiki.example", "11.0.0.1", "localhost", "", "\u2488"]))


@pytest.mark.parametrize("entry", ["http://a.example", "a.example:80", "*.example", "*", "10.0.0.0/33", "10.0.0.256"])
def test_a_bad_entry_is_refused_by_name(entry):
    with pytest.raises(ValueError, match="WAKEWHEN_ALLOW_HOSTS") as caught:
        AddressRule(f"localhost,{entry}")
    assert repr(entry) in str(caught.value)
