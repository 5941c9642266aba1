"""Every type of condition, op and field, as plain data. Validation, the tool schema, the CLI and the console use it."""

from typing import Literal, NamedTuple, TypeAlias

from wakewhen.model.enums import ProductField
from wakewhen.model.limits import CONDITIONS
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
Operand: TypeAlias = Literal["none", "text", "number", "amount", "boolean", "json", "version"]
"""What `value` must be. An amount is a positive number, or a percentage such as "5%"."""


class OpEntry(NamedTuple):
    label: str
    """It reads as a sentence between the subject and the value."""
    operand: Operand | None = None
    """None if it depends on the condition's type or field."""
    is_change: bool = False
    flag: str | None = None
    """Its option in the CLI."""


class TypeEntry(NamedTuple):
    label: str
    required: tuple[str, ...] = ()
    optional: tuple[str, ...] = ()
    ops: tuple[Op, ...] = ()
    operand: Operand = "none"
    """What `value` is, unless the op says."""
    is_change: bool = False


class ProductEntry(NamedTuple):
    label: str
    ops: tuple[Op, ...]
    operand: Operand


class FieldEntry(NamedTuple):
    label: str
    example: str | None = None
    choices: tuple[tuple[Json, str], ...] = ()
    """Each value that it can have, with a label."""
    ops: tuple[Op, ...] = ()
    """The only ops that the field may be used with. Empty means any."""


OPS: dict[Op, OpEntry] = {
    "contains": OpEntry("contains", flag="contains"),
    "eq": OpEntry("is", flag="equals"),
    "ne": OpEntry("is not"),
    "regex": OpEntry("matches", "text", flag="regex"),
    "lt": OpEntry("is below", "number", flag="below"),
    "lte": OpEntry("is at most", "number", flag="at-most"),
    "gt": OpEntry("is above", "number", flag="above"),
    "gte": OpEntry("is at least", "number", flag="at-least"),
    "dropped": OpEntry("drops by", "amount", is_change=True, flag="dropped"),
    "rose": OpEntry("rises by", "amount", is_change=True, flag="rose"),
    "exists": OpEntry("exists", "none"),
    "changed": OpEntry("changes", "none", is_change=True),
}
OP_ALIASES: dict[Op | None, Op] = {"equals": "eq"}

EQUALITY_OPS: tuple[Op, ...] = ("eq", "ne")
TEXT_OPS: tuple[Op, ...] = ("contains", *EQUALITY_OPS, "regex")
ORDER_OPS: tuple[Op, ...] = ("lt", "lte", "gt", "gte")
MOVE_OPS: tuple[Op, ...] = ("dropped", "rose")
NUMBER_OPS = (*ORDER_OPS, *MOVE_OPS)

TYPES: dict[ConditionType, TypeEntry] = {
    "content_changed": TypeEntry("The content changes", optional=("selector",), is_change=True),
    "text_contains": TypeEntry("The page contains a text", ("value",), ("ignoreCase",), operand="text"),
    "selector_text": TypeEntry(
        "An element's text or number",
        ("selector", "op"),
        ("value", "attribute", "ignoreCase", "decimal", "as"),
        (*TEXT_OPS, *NUMBER_OPS, "changed"),
        "text",
    ),
    "selector_exists": TypeEntry("An element exists", ("selector",)),
    "product": TypeEntry(
        "A product's price or stock", ("field", "op"), ("value", "variant", "ignoreCase", "decimal"), tuple(OPS)
    ),
    "new_items": TypeEntry(
        "A list or feed has new items",
        optional=("selector", "path", "key", "contains", "regex", "ignoreCase"),
        is_change=True,
    ),
    "json_path": TypeEntry(
        "A value in JSON",
        ("path", "op"),
        ("value", "selector", "every", "key", "ignoreCase", "decimal", "as"),
        tuple(OPS),
        "json",
    ),
    "status": TypeEntry("The HTTP status", ("op",), ("value",), (*EQUALITY_OPS, *ORDER_OPS, "changed"), "number"),
}

PRODUCT_FIELDS: dict[ProductField, ProductEntry] = {
    "price": ProductEntry("Price", (*NUMBER_OPS, *EQUALITY_OPS, "exists", "changed"), "number"),
    "inStock": ProductEntry("In stock", (*EQUALITY_OPS, "exists", "changed"), "boolean"),
    "availability": ProductEntry("Availability", (*TEXT_OPS, "exists", "changed"), "text"),
}

FIELDS: dict[str, FieldEntry] = {
    "selector": FieldEntry("CSS selector", ".price"),
    "path": FieldEntry("JSON path", "items[0].price"),
    "field": FieldEntry("Field", choices=tuple((name, entry.label) for name, entry in PRODUCT_FIELDS.items())),
    "op": FieldEntry("Test"),
    "value": FieldEntry("Value"),
    "attribute": FieldEntry("Attribute", "href"),
    "variant": FieldEntry("Size, colour or SKU", "blue XL"),
    "key": FieldEntry("Tell items apart by", "id", ops=("changed",)),
    "contains": FieldEntry("Only items that contain"),
    "regex": FieldEntry("Only items that match the regex"),
    "every": FieldEntry("Must hold for", choices=((False, "Any match"), (True, "All")), ops=(*TEXT_OPS, *ORDER_OPS)),
    "as": FieldEntry("Compare as", choices=(("version", "Versions"),), ops=(*EQUALITY_OPS, *ORDER_OPS)),
    "ignoreCase": FieldEntry("Letter case", choices=((True, "Ignore it"), (False, "Match it"))),
    "decimal": FieldEntry("Decimal mark", choices=((".", "Point"), (",", "Comma"))),
}


def op_entry(op: Op) -> OpEntry:
    return OPS[OP_ALIASES.get(op, op)]


def is_change(type_: ConditionType, op: Op | None) -> bool:
    """Whether such a condition compares with a baseline."""
    return TYPES[type_].is_change or (op is not None and op_entry(op).is_change)


def goes_with(field: str, op: Op | None) -> bool:
    ops = FIELDS[field].ops
    return op is None or not ops or OP_ALIASES.get(op, op) in ops


def subject_entry(type_: ConditionType, field: ProductField | None) -> TypeEntry | ProductEntry:
    """Return the entry that gives the condition's ops and operand."""
    return PRODUCT_FIELDS[field] if field else TYPES[type_]


def signatures() -> str:
    """List each type with its fields, for a tool's schema. Fields that only tune a comparison are left out."""
    tuning = ("value", "ignoreCase", "decimal")
    return ", ".join(
        f"{name}({','.join([*entry.required, *(f'{field}?' for field in entry.optional if field not in tuning)])})"
        for name, entry in TYPES.items()
    )


def as_json() -> dict[str, Json]:
    """The whole catalogue, from which a client can build a form."""
    return {
        "maxConditions": CONDITIONS,
        "types": {
            name: {
                "label": entry.label,
                "required": list(entry.required),
                "optional": list(entry.optional),
                "ops": list(entry.ops),
                "operand": entry.operand,
                "isChange": entry.is_change,
            }
            for name, entry in TYPES.items()
        },
        "ops": {
            name: {"label": entry.label, "operand": entry.operand, "isChange": entry.is_change}
            for name, entry in OPS.items()
        },
        "productFields": {
            name: {"label": entry.label, "ops": list(entry.ops), "operand": entry.operand}
            for name, entry in PRODUCT_FIELDS.items()
        },
        "fields": {
            name: {
                "label": entry.label,
                "example": entry.example,
                "choices": [{"value": value, "label": label} for value, label in entry.choices],
                "onlyWithOps": list(entry.ops),
            }
            for name, entry in FIELDS.items()
        },
    }
