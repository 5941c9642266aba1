"""The address rule: resolve a host, judge every answer, and dial only an answer that passed."""

import re
import shlex
import socket
from collections.abc import Callable, Collection
from functools import lru_cache
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from itertools import zip_longest
from typing import TypeAlias

from wakewhen.model.errors import CheckFailed
from wakewhen.net import routes
from wakewhen.net.deadline import Deadline
from wakewhen.net.resolver import Resolve, Resolver, ask_system
from wakewhen.rules.prefix import ascii_host

Connect: TypeAlias = Callable[[tuple[str, int], float], socket.socket]
"""From an address and port, and the seconds it may take, to a connected socket. Raises OSError."""

SETTING = "WAKEWHEN_ALLOW_HOSTS (on AWS, the stack's AllowHosts parameter)"

_SECONDS_BEFORE_NEXT_ADDRESS = 4.0
_NAME = re.compile(r"(?:[a-z0-9_-]{1,63}\.)*(?!\d+$)[a-z0-9_-]{1,63}")
_GLOBAL_UNICAST = IPv6Network("2000::/3")
# Networks that are not public, but that `is_global` accepts in at least one version of Python.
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
    """Only public addresses may be dialled, and those that the operator has allowed.

    `allow_hosts` is comma-separated names, addresses and networks; a bad one raises ValueError. `allow_list` returns
    what `wakewhen allow` permits now, as written by `host_and_port`. Only the local service has one.
    """

    def __init__(
        self,
        allow_hosts: str = "",
        resolve: Resolve = ask_system,
        connect: Connect = socket.create_connection,
        allow_list: Callable[[], Collection[str]] | None = None,
    ) -> None:
        self._allow_list = allow_list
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

    def is_on_allow_list(self, host: str, port: int) -> bool:
        return self._allow_list is not None and host_and_port(host, port) in self._allow_list()

    def permits(self, host: str, port: int, address: str) -> bool:
        """Whether this address of the host may be used now."""
        return _is_public(address) or self.exempts(address) or self.exempts(host) or self.is_on_allow_list(host, port)

    def permitted(self, host: str, port: int, deadline: Deadline) -> list[str]:
        """Return the host's addresses that may be dialled. Raises `url_forbidden` if there are none."""
        answers = [host] if _literal(host) else self._resolver.addresses(host, deadline)
        if permitted := [answer for answer in answers if self.permits(host, port, answer)]:
            return permitted
        remedy = f"add it to {SETTING}"
        if self._allow_list is not None:
            entry = shlex.quote(f"[{host}]:{port}" if ":" in host else f"{host}:{port}")
            remedy = f"run `wakewhen allow {entry}`, or add it to WAKEWHEN_ALLOW_HOSTS and restart"
        raise CheckFailed("url_forbidden", f"{host} is not a public address. To allow it, the operator can {remedy}.")

    def dial(self, host: str, port: int, deadline: Deadline) -> socket.socket:
        addresses = _alternate_families(self.permitted(host, port, deadline))
        errors = []
        for address in addresses:
            left = deadline.left()
            seconds = left if address == addresses[-1] else min(left / 2, _SECONDS_BEFORE_NEXT_ADDRESS)
            try:
                return self._connect((address, port), seconds)
            except OSError as error:
                errors.append(error)
        routed = [error for error in errors if error.errno not in routes.NO_NETWORK]
        # Many machines that are online have no route to a site that has only IPv6 addresses.
        if not routed and (any(":" not in address for address in addresses) or routes.lacks_default_route()):
            raise routes.offline()
        cause = (routed or errors)[-1]
        if isinstance(cause, TimeoutError):
            raise deadline.missed(f"{host} did not accept a connection")
        reason = cause.strerror or "the connection failed"
        raise CheckFailed("unreachable", f"Could not connect to {host} on port {port}: {reason}.")


def host_and_port(host: str, port: int) -> str:
    """Write an entry of the allow list. The usual names for this machine all become `localhost`."""
    address = _literal(host)
    name = _name(host) if address is None else f"[{address}]" if address.version == 6 else str(address)
    return f"{'localhost' if name in ('127.0.0.1', '[::1]') else name}:{port}"


def is_host(text: str) -> bool:
    """Whether this is one host name or one address."""
    return bool(_literal(text) or _NAME.fullmatch(_name(text)))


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
    """Normalise a host name. Return an empty string if it is not one."""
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


@lru_cache(maxsize=1024)
def _is_public(answer: str) -> bool:
    address = _literal(answer)
    if address is None or (address.version == 6 and address not in _GLOBAL_UNICAST):
        return False
    return address.is_global and not any(address in network for network in _SPECIAL)


def _alternate_families(addresses: list[str]) -> list[str]:
    """Interleave IPv4 and IPv6, so that a family with no working route cannot use up the deadline."""
    first = [address for address in addresses if (":" in address) == (":" in addresses[0])]
    second = [address for address in addresses if address not in first]
    return [address for pair in zip_longest(first, second) for address in pair if address]
