"""What a route or a tool is given: who is calling, and its input as the model that it declares."""

from types import UnionType
from typing import NamedTuple

from wakewhen.accounts.records import Caller
from wakewhen.api.service import Service
from wakewhen.model.requests import Request, parse
from wakewhen.model.values import Json
from wakewhen.watches.requests import start_model


class Context(NamedTuple):
    service: Service
    caller: Caller
    base_url: str


def parse_input(declared: type[Request] | UnionType, data: Json) -> Request:
    """Validate `data`. Only a preview declares several models, and its body says which one applies."""
    model: type[Request] = start_model(data) if isinstance(declared, UnionType) else declared
    return parse(model, data)
