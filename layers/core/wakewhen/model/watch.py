"""A watch's definition: everything that is settled at its start and never changes."""

from typing import Literal, TypeAlias

from msgspec import Struct

from wakewhen.model.values import Json

ConditionType: TypeAlias = Literal[
    "selector_exists",
    "selector_text",
    "text_contains",
    "content_changed",
    "json_path",
    "new_items",
    "status",
    "product",
]
Op: TypeAlias = Literal[
    "contains", "equals", "regex", "eq", "ne", "exists", "gt", "gte", "lt", "lte", "changed", "dropped", "rose"
]
ContentKind: TypeAlias = Literal["auto", "html", "json", "xml", "text"]
Mode: TypeAlias = Literal["any", "all"]
FirePolicy: TypeAlias = Literal["once", "every_change", "cooldown", "crossing"]
ProductField: TypeAlias = Literal["price", "inStock", "availability"]
Kind: TypeAlias = Literal["page", "script"]


class Condition(Struct, frozen=True, omit_defaults=True):
    """Its shape is already valid: it has just the fields that its type and op take.

    Under a comparing number op `value` is a number; under `dropped` and `rose`, a positive one or a string like "5%".
    """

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

    @property
    def is_change(self) -> bool:
        return self.type in ("content_changed", "new_items") or self.op in ("changed", "dropped", "rose")


class Ignore(Struct, frozen=True, omit_defaults=True):
    """Exactly one field is set."""

    selector: str | None = None
    path: str | None = None
    regex: str | None = None


class PageSpec(Struct, frozen=True, omit_defaults=True, tag="page"):
    url: str
    conditions: tuple[Condition, ...]
    content_kind: ContentKind = "auto"
    mode: Mode = "any"
    fire_policy: FirePolicy = "once"
    cooldown_seconds: int = 0
    confirm_checks: int = 1
    ignore: tuple[Ignore, ...] = ()
    headers: dict[str, str] = {}
    credential: str | None = None


class ScriptSpec(Struct, frozen=True, omit_defaults=True, tag="script"):
    script: str
    first_state: bytes = b"{}"


class Timetable(Struct, frozen=True):
    """Slot n falls at `anchor + n * interval`, in seconds since the epoch."""

    anchor: float
    interval: int

    def time_of(self, slot: int) -> float:
        return self.anchor + slot * self.interval

    def slot_at(self, time: float) -> int:
        """The last slot that falls no later than `time`, give or take the millisecond to which times are kept."""
        return int((time - self.anchor + 0.001) // self.interval)


class Owner(Struct, frozen=True, omit_defaults=True):
    """Who started a watch, and with which key."""

    org: str
    user: str
    key_id: str
    app: str | None = None


class Webhook(Struct, frozen=True):
    url: str
    sealed_secret: bytes


class Definition(Struct, frozen=True, omit_defaults=True):
    ref: str
    owner: Owner
    name: str
    created_at: float
    timetable: Timetable
    spec: PageSpec | ScriptSpec
    note: str | None = None
    parent_run_id: str | None = None
    webhook: Webhook | None = None

    @property
    def kind(self) -> Kind:
        return "page" if isinstance(self.spec, PageSpec) else "script"
