"""Conditions as they are stored, and the rules by which a set of them fires."""

from typing import Literal, TypeAlias

from msgspec import Struct

from wakewhen.conditions import catalogue
from wakewhen.conditions.catalogue import ConditionType, Op
from wakewhen.model.enums import ProductField
from wakewhen.model.values import Json

ContentKind: TypeAlias = Literal["auto", "html", "json", "xml", "text"]
Mode: TypeAlias = Literal["any", "all"]
FirePolicy: TypeAlias = Literal["once", "every_change", "cooldown", "crossing"]


class Condition(Struct, frozen=True, omit_defaults=True):
    """A validated condition: it has just the fields, and the kind of `value`, that the catalogue gives it."""

    id: str
    type: ConditionType
    selector: str | None = None
    path: str | None = None
    op: Op | None = None
    value: Json = None
    attribute: str | None = None
    field: ProductField | None = None
    key: str | None = None
    contains: str | None = None
    regex: str | None = None
    negated: bool = False
    ignore_case: bool | None = None
    decimal: Literal[".", ","] | None = None
    variant: str | None = None
    every: bool | None = None
    compare_as: Literal["version"] | None = None
    """`as` in a request."""

    @property
    def is_change(self) -> bool:
        return catalogue.is_change(self.type, self.op)

    @property
    def test(self) -> Op | None:
        """The op by its main name: `eq` for `equals`."""
        return catalogue.OP_ALIASES.get(self.op, self.op)


class Ignore(Struct, frozen=True, omit_defaults=True):
    """A part of the content to leave out. Exactly one field is set."""

    selector: str | None = None
    path: str | None = None
    regex: str | None = None


class ConditionSet(Struct, frozen=True, omit_defaults=True):
    """A watch's conditions, with how its content is read and when it fires."""

    conditions: tuple[Condition, ...] = ()
    content_kind: ContentKind = "auto"
    mode: Mode = "any"
    fire_policy: FirePolicy = "once"
    cooldown_seconds: int = 0
    confirm_checks: int = 1
    ignore: tuple[Ignore, ...] = ()
    report: dict[str, str] = {}
    """The values to add to each trigger: a name, and its path or selector."""
    suggest: bool = False
    """Whether to add advice to the readings. This, `find` and `view` are set for one reading and never stored."""
    find: str | None = None
    view: bool = False
