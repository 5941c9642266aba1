"""What a preview adds to a check report, to help a user choose what to watch."""

from typing import NotRequired

from typing_extensions import TypedDict

from wakewhen.model.values import Json


class Suggestion(TypedDict):
    description: str
    condition: dict[str, Json]
    """It can be put in a watch's `conditions` as it is."""
    value: Json
    url: NotRequired[str]
    """The address to watch, if it is not the page's own."""


class ItemPreview(TypedDict):
    text: str
    url: str | None
    kept: bool
    """Whether the condition's `contains` and `regex` would keep it."""


class ConditionSample(TypedDict, total=False):
    """More of what one condition found."""

    values: list[str]
    """The different values that its selector matches, if there are several."""
    items: list[ItemPreview]


class OutlineElement(TypedDict):
    """One visible element of the page."""

    depth: int
    """Its parent is the nearest element before it that is one less deep."""
    tag: str
    """An HTML tag name from a fixed list, or `#text`."""
    text: NotRequired[str]
    selector: NotRequired[str]


class Outline(TypedDict):
    elements: list[OutlineElement]
    """In document order."""
    truncated: bool
