"""Conditions and `ignore` entries as users write them, checked against the catalogue."""

import math
import re
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from wakewhen.conditions import catalogue
from wakewhen.conditions.catalogue import ConditionType, Op, Operand
from wakewhen.conditions.spec import Condition, Ignore
from wakewhen.content.versions import first_version
from wakewhen.model.enums import ProductField
from wakewhen.model.requests import Expression, Line, Request, mistake
from wakewhen.model.values import Json, encode

VALUE_BYTES = 4000
REPORTED_VALUES = 10


class ConditionRequest(Request):
    id: Annotated[Line, Field(max_length=64)]
    type: ConditionType = Field(description=f"{catalogue.signatures()}. For a feed, new_items needs no field")
    selector: Expression | None = Field(None, description="CSS")
    path: Expression | None = Field(None, description="e.g. items[0].price or rows[?(@.name=='API')].status")
    op: Op | None = None
    value: Json = Field(None, description='Omit for changed and exists. For dropped and rose, an amount or "5%"')
    attribute: Expression | None = None
    field: ProductField | None = None
    key: Expression | None = Field(None, description="A record's id field, for new_items or changed")
    contains: Expression | None = None
    regex: Expression | None = None
    negated: bool = Field(False, alias="not")
    ignore_case: bool | None = None
    decimal: Literal[".", ","] | None = None
    variant: Expression | None = Field(None, description="SKU, size or colour")
    every: bool | None = Field(None, description="All of the path's matches must pass")
    compare_as: Literal["version"] | None = Field(None, alias="as", description='Then value is like "1.10"')

    @model_validator(mode="after")
    def _fits_its_type(self) -> Self:
        self.condition()
        return self

    def condition(self) -> Condition:
        self._check_fields()
        condition = Condition(**{**self.__dict__, "value": self._value()})
        if condition.negated and condition.is_change:
            raise mistake("only an absolute condition can be negated, and this one watches for a change", "not")
        return condition

    def _check_fields(self) -> None:
        entry = catalogue.TYPES[self.type]
        given = self.model_dump(by_alias=True, exclude_none=True, exclude={"id", "type", "negated"})
        if not self.every:
            given.pop("every", None)
        for name in entry.required:
            if name not in given:
                raise mistake(f"{self.type} needs this field", name)
        for name in given:
            if name not in entry.required + entry.optional:
                raise mistake(f"{self.type} takes only {', '.join(entry.required + entry.optional)}", name)
        if self.op is None:
            return
        op, ops = catalogue.OP_ALIASES.get(self.op, self.op), catalogue.subject_entry(self.type, self.field).ops
        if op not in ops:
            raise mistake(f"for {self.field or self.type} it must be one of {', '.join(ops)}", "op")
        for name in given:
            if not catalogue.goes_with(name, op):
                raise mistake(f"goes only with the ops {', '.join(catalogue.FIELDS[name].ops)}", name)

    def _operand(self) -> Operand:
        of_op = catalogue.op_entry(self.op).operand if self.op else None
        return self.compare_as or of_op or catalogue.subject_entry(self.type, self.field).operand

    def _value(self) -> Json:
        value, operand = self.value, self._operand()
        if operand == "none":
            if value is not None:
                raise mistake(f"{self.op} takes no value", "value")
            return None
        if value is None and not (operand == "json" and "value" in self.model_fields_set):
            raise mistake(f"the op {self.op} needs a value", "value")
        if len(encode(value)) > VALUE_BYTES:
            raise mistake(f"must be at most {VALUE_BYTES} bytes", "value")
        match operand:
            case "amount":
                return _amount(value)
            case "number":
                hint = '. To compare versions, add as: "version"' if self.selector or self.path else ""
                return _number(value, f"must be a number, such as 299.5{hint}")
            case "boolean" if not isinstance(value, bool):
                raise mistake("must be true or false", "value")
            case "version" if not isinstance(value, str) or first_version(value) is None:
                raise mistake('must be a version in quotes, such as "1.10" or "2.0.0-rc.1"', "value")
            case "text" if not isinstance(value, str):
                raise mistake("must be text: put it in quotes", "value")
            case "text" if not value.strip() and self.op in (None, "contains", "regex"):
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
