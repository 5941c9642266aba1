"""The address rule: resolve a host, judge every answer, and dial only an answer that passed."""

import re
import socket
from collections.abc import Callable
from functools import lru_cache
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from itertools import zip_longest
from typing import TypeAlias

from wakewhen.model.errors import CheckFailed
from wakewhen.net.deadline import Deadline
from wakewhen.net.resolver import Resolve, Resolver, ask_system
from wakewhen.rules.prefix import ascii_host

Connect: TypeAlias = Callable[[tuple[str, int], float], socket.socket]
"""From an address and port, and the seconds it may take, to a connected socket. Raises OSError."""

SETTING = "WAKEWHEN_ALLOW_HOSTS (on AWS, the stack's AllowHosts parameter)"

_SECONDS_BEFORE_NEXT_ADDRESS = 4.0
_NAME = re.compile(r"(?:[a-z0-9_-]{1,63}\.)*(?!\d+$)[a-z0-9_-]{1,63}")
_GLOBAL_UNICAST = IPv6Network("2000::/3")
# What `is_global` lets through, in some versions of Python or in all.
_SPECIAL = [
    ip_network(network)
    for network in (
        "168.63.129.16/32",  # Azure's host services
        "192.0.0.0/24",  # protocol assignments
        "192.88.99.0/24",  # 6to4 relays
        "224.0.0.0/4",  # multicast
        "2001::/23",  # protocol assignments, Teredo among them
        "2002::/16",  # 6to4
        "3fff::/20",  # documentation
    )
]


class AddressRule:
    """`allow_hosts` is the operator's comma-separated names, addresses and networks. Raises ValueError on a bad one."""

    def __init__(
        self, allow_hosts: str = "", resolve: Resolve = ask_system, connect: Connect = socket.create_connection
    ) -> None:
        entries = [_entry(text) for text in allow_hosts.replace(",", " ").split()]
        self._names = {entry for entry in entries if isinstance(entry, str)}
        self._networks = [entry for entry in entries if not isinstance(entry, str)]
        self._resolver = Resolver(resolve)
        self._connect = connect

    def exempts(self, host: str) -> bool:
        """Whether the operator allowed this name, or this literal address. Nothing is looked up."""
        if address := _literal(host):
            return any(address in network for network in self._networks)
        return _name(host) in self._names

    def permitted(self, host: str, deadline: Deadline) -> list[str]:
        """The host's addresses that may be dialled. Raises `url_forbidden` if there are none."""
        answers = [host] if _literal(host) else self._resolver.addresses(host, deadline)
        exempt = self.exempts(host)
        if permitted := [answer for answer in answers if exempt or _is_public(answer) or self.exempts(answer)]:
            return permitted
        raise CheckFailed(
            "url_forbidden", f"{host} is not a public address. To allow it, the operator can add it to {SETTING}."
        )

    def dial(self, host: str, port: int, deadline: Deadline) -> socket.socket:
        *others, last = _alternate_families(self.permitted(host, deadline))
        for address in others:
            try:
                return self._connect((address, port), min(deadline.left() / 2, _SECONDS_BEFORE_NEXT_ADDRESS))
            except OSError:
                continue
        try:
            return self._connect((last, port), deadline.left())
        except TimeoutError:
            raise deadline.missed(f"{host} did not accept a connection") from None
        except OSError as error:
            reason = error.strerror or "the connection failed"
            raise CheckFailed("unreachable", f"Could not connect to {host} on port {port}: {reason}.") from None


def _entry(text: str) -> str | IPv4Network | IPv6Network:
    try:
        return ip_network(text.strip("[]"), strict=False)
    except ValueError:
        if _NAME.fullmatch(name := _name(text)):
            return name
    raise ValueError(
        f"WAKEWHEN_ALLOW_HOSTS: {text!r} is not a host name, an address or a network. Write entries such as"
        " wiki.internal, 127.0.0.1 or 10.0.0.0/8, with no scheme, port or wildcard."
    )


def _name(host: str) -> str:
    """One spelling for each name; empty for what is none."""
    try:
        return ascii_host(host).removesuffix(".")
    except ValueError:
        return ""


@lru_cache(maxsize=1024)
def _literal(host: str) -> IPv4Address | IPv6Address | None:
    try:
        return ip_address(host.strip("[]"))
    except ValueError:
        return None


def _is_public(answer: str) -> bool:
    address = _literal(answer)
    if address is None or (address.version == 6 and address not in _GLOBAL_UNICAST):
        return False
    return address.is_global and not any(address in network for network in _SPECIAL)


def _alternate_families(addresses: list[str]) -> list[str]:
    """So that a family with no working route cannot use up the deadline."""
    first = [address for address in addresses if (":" in address) == (":" in addresses[0])]
    second = [address for address in addresses if address not in first]
    return [address for pair in zip_longest(first, second) for address in pair if address]
