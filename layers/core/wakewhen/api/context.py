"""What a route or a tool is given: the caller, and its validated input."""

from functools import partial
from types import UnionType
from typing import NamedTuple, Self

from wakewhen.accounts.records import Caller
from wakewhen.api.service import Service
from wakewhen.events.owner_waits import Authenticate
from wakewhen.model.requests import Request, parse
from wakewhen.model.values import Json
from wakewhen.watches.starting.requests import start_model


class Context(NamedTuple):
    service: Service
    caller: Caller
    base_url: str
    authenticate: Authenticate
    """Authenticates the caller again, since their rights may change during a long wait."""

    @classmethod
    def of(cls, service: Service, authorization: str | None, base_url: str) -> Self:
        authenticate = partial(service.callers.authenticate, authorization)
        return cls(service, authenticate(), base_url, authenticate)


def parse_input(declared: type[Request] | UnionType, data: Json) -> Request:
    """Validate `data`. Only a preview declares several models, and its body says which one applies."""
    model: type[Request] = start_model(data) if isinstance(declared, UnionType) else declared
    return parse(model, data)
