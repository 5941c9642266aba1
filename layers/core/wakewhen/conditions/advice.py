"""What a preview or a first check adds to its readings."""

from msgspec import Struct

from wakewhen.model.replies.suggestions import ConditionSample, Outline, Suggestion


class Advice(Struct, frozen=True, omit_defaults=True):
    suggestions: list[Suggestion] = []
    samples: dict[str, ConditionSample] = {}
    """By condition id."""
    outline: Outline | None = None
