"""What every request model shares, and how a mistake in one becomes a refusal."""

import difflib
import re
from collections.abc import Callable
from typing import Annotated, Any, TypeVar
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    WrapValidator,
    model_validator,
)
from pydantic.alias_generators import to_camel
from pydantic_core import ErrorDetails, PydanticCustomError

from wakewhen.model.errors import Refusal, invalid
from wakewhen.model.limits import URL_CHARS
from wakewhen.model.values import Json

_NOT_IN_A_LINE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_MESSAGES = {
    "missing": "this field is required",
    "model_type": "must be a JSON object",
    "dict_type": "must be a JSON object",
}
"""By pydantic's error type, where its own message is in Python's terms."""


def mistake(message: str, field: str = "") -> PydanticCustomError:
    """The error for a validator to raise. `field` is relative to the value that is being validated."""
    return PydanticCustomError("mistake", "{message}", {"message": message, "field": field})


def explained(message: str) -> WrapValidator:
    """An annotation that replaces a value's errors with `message`. Use it after a pattern, whose error quotes it."""

    def validate(value: Any, handler: Callable[[Any], Any]) -> Any:
        try:
            return handler(value)
        except ValidationError:
            raise mistake(message) from None

    return WrapValidator(validate)


class Request(BaseModel):
    """The base of every request. It is strict: nothing is coerced, clamped or ignored."""

    model_config = ConfigDict(
        extra="forbid", strict=True, alias_generator=to_camel, allow_inf_nan=False, frozen=True, defer_build=True
    )

    @model_validator(mode="before")
    @classmethod
    def _known_fields(cls, data: Any) -> Any:
        """Refuse unknown fields. Drop nulls, which many clients send for a field left out, but keep a null `value`."""
        if not isinstance(data, dict):
            return data
        known = [field.alias or name for name, field in cls.model_fields.items()]
        for name in data:
            if name not in known:
                close = difflib.get_close_matches(str(name), known, n=1)
                hint = f"Did you mean {close[0]}?" if close else f"The fields are {', '.join(known)}."
                raise mistake(f"there is no such field. {hint}", str(name)[:80])
        return {name: value for name, value in data.items() if value is not None or name == "value"}


Model = TypeVar("Model", bound=Request)


def parse(model: type[Model], data: Json) -> Model:
    if not isinstance(data, dict):
        raise Refusal("invalid_request", "The request must be a JSON object.")
    try:
        return model.model_validate(data)
    except ValidationError as error:
        first, *others = [_explain(each) for each in error.errors(include_url=False)[:5]]
    raise Refusal("invalid_request", " ".join(each.message for each in (first, *others)), first.field)


def _explain(error: ErrorDetails) -> Refusal:
    """Word one of pydantic's errors. The message never quotes the input, which may be a secret."""
    steps = [*error["loc"], error.get("ctx", {}).get("field")]
    field = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in steps if step not in (None, ""))
    message = _MESSAGES.get(error["type"]) or re.sub(r"^[A-Z]\w+ should", "must", error["msg"])
    if error["type"] == "too_long" and isinstance(error["input"], str):
        # Pydantic says "items" even of text, if the limit comes after a validator.
        message = message.replace("items", "characters")
    message = message.replace(" after validation", "")
    return invalid(field.lstrip(".") or "body", message if message[-1] in ".?" else f"{message}.")


def _one_line(text: str) -> str:
    if _NOT_IN_A_LINE.search(text) or not text.strip():
        raise mistake("must be one line of text, without control characters")
    return text


def _web_address(url: str) -> str:
    try:
        parts = urlsplit(url)
        port = parts.port
        (parts.hostname or "").encode("idna")
    except ValueError:
        raise mistake("has a host or port that is not valid") from None
    if parts.scheme not in ("http", "https") or not parts.hostname or port == 0:
        raise mistake("must be an absolute http or https URL, such as https://example.com/page")
    if "@" in parts.netloc:
        raise mistake("must not hold a user or password: store a credential and name it in credentialsNodeUrn")
    if _NOT_IN_A_LINE.search(url) or url != url.strip() or re.search(r"[\s\\<>\"'`^{|}$*]", parts.netloc):
        raise mistake("has characters that do not belong in a URL")
    return url


def _whole(number: Any) -> Any:
    return int(number) if isinstance(number, float) and number.is_integer() else number


Line = Annotated[str, Field(min_length=1), AfterValidator(_one_line)]
Url = Annotated[str, Field(max_length=URL_CHARS), AfterValidator(_web_address)]
Urn = Annotated[Line, Field(max_length=200)]
Expression = Annotated[str, Field(min_length=1, max_length=1000)]
WHOLE = BeforeValidator(_whole)
"""Accepts 60.0 as the integer 60, since JSON does not tell them apart. Put it last in an annotation."""
