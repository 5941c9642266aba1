"""Stand-ins for the resolver and the connector, so that no test can leave the machine."""

import socket

import pytest

from wakewhen.model.errors import CheckFailed


def resolve_to_loopback(host):
    return ["127.0.0.1"]


def connect_to_loopback(address, seconds):
    assert address[0] == "127.0.0.1"
    return socket.create_connection(address, seconds)


class Network:
    """Answers names from a table, records what is dialled, and connects to loopback in its place."""

    def __init__(self, names=None, errors=None):
        self.names = names or {}
        self.errors = errors or {}
        self.looked_up = []
        self.dialled = []

    def resolve(self, host):
        self.looked_up.append(host)
        if host not in self.names:
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return self.names[host]

    def connect(self, address, seconds):
        self.dialled.append(address[0])
        if address[0] in self.errors:
            raise self.errors[address[0]]
        return socket.create_connection(("127.0.0.1", address[1]), seconds)


def failure_of(action, *arguments):
    with pytest.raises(CheckFailed) as caught:
        action(*arguments)
    return caught.value.failure
