"""Tells from this machine's own routes whether it is offline. Nothing here sends a packet."""

import errno
import socket
from pathlib import Path

from wakewhen.model.errors import CheckFailed

NO_NETWORK = (errno.ENETUNREACH, errno.ENETDOWN)
TABLES = Path("/proc/net")


def offline() -> CheckFailed:
    return CheckFailed("offline", "The machine that wakewhen runs on is offline. Checks go on when it is back.")


def has_lost_route(address: str, port: int) -> bool:
    """Whether the kernel has no route to an address. Connecting a UDP socket only looks the route up."""
    try:
        with socket.socket(socket.AF_INET6 if ":" in address else socket.AF_INET, socket.SOCK_DGRAM) as unsent:
            unsent.connect((address, port))
    except OSError as error:
        return error.errno in NO_NETWORK
    return False


def lacks_default_route() -> bool:
    """Whether Linux shows no way out by IPv4 or IPv6. Where the routing table cannot be read, this is False."""
    ipv4, ipv6 = _rows("route"), _rows("ipv6_route")
    # After its heading, the IPv4 table has the destination second. The IPv6 one has the prefix length second.
    return (
        bool(ipv4 or ipv6)
        and not any(row[1] == "00000000" for row in ipv4)
        and not any(row[1] == "00" and row[-1] != "lo" for row in ipv6)
    )


def _rows(table: str) -> list[list[str]]:
    try:
        return [line.split() for line in (TABLES / table).read_text().splitlines()]
    except OSError:
        return []
