"""Replies that belong to no one feature."""

from typing import Literal, NotRequired

from typing_extensions import TypedDict

from wakewhen.model.errors import RefusalCode


class RefusalDetail(TypedDict):
    code: RefusalCode
    message: str
    field: NotRequired[str]


class RefusalReply(TypedDict):
    error: RefusalDetail


class Deleted(TypedDict):
    deleted: str


class Health(TypedDict):
    status: Literal["ok"]
    version: str
