"""Conditions and `ignore` entries as users write them, and which fields each type and op takes."""

import math
import re
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import Field, model_validator

from wakewhen.conditions.spec import Condition, ConditionType, Ignore, Op
from wakewhen.model.enums import ProductField
from wakewhen.model.requests import Expression, Line, Request, mistake
from wakewhen.model.values import Json, encode

VALUE_BYTES = 4000
REPORTED_VALUES = 10

ORDER_OPS = ("gt", "gte", "lt", "lte")
MOVE_OPS = ("dropped", "rose")
JSON_OPS = ("eq", "ne", "contains", "exists", "changed", *ORDER_OPS, *MOVE_OPS)


class Shape(NamedTuple):
    required: tuple[str, ...]
    optional: tuple[str, ...] = ()
    ops: tuple[str, ...] = ()


SHAPES: dict[ConditionType, Shape] = {
    "selector_exists": Shape(("selector",)),
    "selector_text": Shape(
        ("selector", "op"),
        ("value", "attribute", "ignoreCase", "decimal", "as"),
        ("contains", "equals", "regex", "changed", *ORDER_OPS, *MOVE_OPS),
    ),
    "text_contains": Shape(("value",), ("ignoreCase",)),
    "content_changed": Shape((), ("selector",)),
    "json_path": Shape(("path", "op"), ("value", "selector", "ignoreCase", "decimal", "every", "as", "key"), JSON_OPS),
    "new_items": Shape((), ("selector", "path", "key", "contains", "regex", "ignoreCase")),
    "status": Shape(("op",), ("value",), ("eq", "ne", "changed", *ORDER_OPS)),
    "product": Shape(("field", "op"), ("value", "ignoreCase", "decimal", "variant"), JSON_OPS),
}
PRODUCT_OPS: dict[ProductField, tuple[str, ...]] = {
    "price": ("eq", "ne", "exists", "changed", *ORDER_OPS, *MOVE_OPS),
    "inStock": ("eq", "ne", "exists", "changed"),
    "availability": ("eq", "ne", "contains", "exists", "changed"),
}


class ConditionRequest(Request):
    id: Annotated[Line, Field(max_length=64)]
    type: ConditionType = Field(
        description="selector_exists(selector), selector_text(selector,op,attribute?), text_contains(value), "
        "content_changed(selector?), json_path(path,op,selector?), new_items(selector?|path?,key?,contains?,regex?; "
        "neither for a feed), status(op), product(field,op)"
    )
    selector: Expression | None = Field(None, description="CSS")
    path: Expression | None = Field(None, description="e.g. items[0].price or rows[?(@.name=='API')].status")
    op: Op | None = Field(None, description="selector_text has contains, equals, regex; the others eq, ne")
    value: Json = Field(None, description='None for changed and exists. For dropped and rose, an amount or "5%"')
    attribute: Expression | None = None
    field: ProductField | None = None
    key: Expression | None = None
    contains: Expression | None = None
    regex: Expression | None = None
    negated: bool = Field(False, alias="not")
    ignore_case: bool | None = None
    decimal: Literal[".", ","] | None = None
    variant: Expression | None = None
    every: bool | None = None
    compare_as: Literal["version"] | None = Field(None, alias="as")

    @model_validator(mode="after")
    def _fits_its_type(self) -> Self:
        self.condition()
        return self

    def condition(self) -> Condition:
        self._check_fields()
        condition = Condition(**{**self.__dict__, "value": self._operand()})
        if condition.negated and condition.is_change:
            raise mistake("only an absolute condition can be negated, and this one watches for a change", "not")
        return condition

    def _check_fields(self) -> None:
        shape = SHAPES[self.type]
        given = self.model_dump(by_alias=True, exclude_none=True, exclude={"id", "type", "negated"})
        for name in shape.required:
            if name not in given:
                raise mistake(f"{self.type} needs this field", name)
        for name in given:
            if name not in shape.required + shape.optional:
                raise mistake(f"{self.type} takes only {', '.join(shape.required + shape.optional)}", name)
        ops = PRODUCT_OPS[self.field] if self.field else shape.ops
        if self.op and self.op not in ops:
            raise mistake(f"for {self.field or self.type} it must be one of {', '.join(ops)}", "op")

    def _operand(self) -> Json:
        value = self.value
        if self.op in ("changed", "exists") or not (self.op or self.type == "text_contains"):
            if value is not None:
                raise mistake(f"{self.op} takes no value", "value")
            return None
        if value is None and not (self.type == "json_path" and "value" in self.model_fields_set):
            raise mistake(f"the op {self.op} needs a value", "value")
        if len(encode(value)) > VALUE_BYTES:
            raise mistake(f"must be at most {VALUE_BYTES} bytes", "value")
        if self.op in MOVE_OPS:
            return _amount(value)
        if self.op in ORDER_OPS or self.type == "status" or self.field == "price":
            return _number(value, "must be a number, such as 299.5")
        return self._literal(value)

    def _literal(self, value: Json) -> Json:
        if self.field == "inStock":
            if not isinstance(value, bool):
                raise mistake("must be true or false", "value")
        elif self.type != "json_path":
            if not isinstance(value, str):
                raise mistake("must be text: put it in quotes", "value")
            if not value.strip() and self.op != "equals":
                raise mistake("must not be blank, since that would match anything", "value")
        return value


def _number(value: Json, message: str) -> int | float:
    if isinstance(value, str) and re.fullmatch(r"[-+]?[0-9]{1,300}(\.[0-9]+)?", value):
        value = float(value) if "." in value else int(value)
    if isinstance(value, bool) or not (isinstance(value, int) or (isinstance(value, float) and math.isfinite(value))):
        raise mistake(message, "value")
    return value


def _amount(value: Json) -> int | float | str:
    message = 'must be an amount above 0, or a percentage such as "5%"'
    percent = isinstance(value, str) and value.endswith("%")
    number = _number(value[:-1].strip() if percent else value, message)
    if number <= 0:
        raise mistake(message, "value")
    return f"{value[:-1].strip().lstrip('+')}%" if percent else number


ReportRequest = Annotated[
    dict[Annotated[Line, Field(max_length=64)], Expression],
    Field(max_length=REPORTED_VALUES, description="{name: path or selector}: values to add to the event"),
]


class IgnoreRequest(Request):
    selector: Expression | None = None
    path: Expression | None = None
    regex: Expression | None = None

    @model_validator(mode="after")
    def _has_one(self) -> Self:
        if len(self.model_fields_set) != 1:
            raise mistake("must have exactly one of selector, path and regex")
        return self

    def entry(self) -> Ignore:
        return Ignore(self.selector, self.path, self.regex)
