"""What a check can warn of without failing."""

from typing import Literal, TypeAlias

from msgspec import Struct

WarningCode: TypeAlias = Literal[
    "no_match",
    "needs_javascript",
    "not_a_number",
    "ambiguous_number",
    "several_numbers",
    "weak_key",
    "volatile_text",
    "stand_in",
    "not_loaded",
    "in_frame",
    "quota",
]


class CheckWarning(Struct, frozen=True, omit_defaults=True):
    code: WarningCode
    message: str
    id: str | None = None
