"""Suggests watching a rendered page's own API, if one of its replies holds the wanted value."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice, product

from msgspec.structs import replace

from wakewhen.conditions.advice import Advice
from wakewhen.conditions.readings import Readings
from wakewhen.conditions.spec import ConditionSet
from wakewhen.content.page import Page
from wakewhen.model.errors import CheckFailed
from wakewhen.model.limits import URL_CHARS
from wakewhen.model.replies.suggestions import Suggestion
from wakewhen.model.values import Json
from wakewhen.sandbox.ports import Sandbox
from wakewhen.sources.rendered.load import PageExchange

_MOST_REPLIES = 5
_MOST_TEXTS = 4
_MOST_SUGGESTIONS = 3
_NUMBER = re.compile(r"\d[\d,]*(?:\.\d+)?")
_OWN_HEADER = re.compile(r"authorization|.*(?:key|token)")


def with_api_suggestions(
    sandbox: Sandbox, readings: Readings, spec: ConditionSet, exchanges: Sequence[PageExchange]
) -> Readings:
    replies = [each for each in exchanges if _can_be_watched(each)][:_MOST_REPLIES]
    texts = list(dict.fromkeys(_wanted(readings, spec)))[:_MOST_TEXTS]
    unique: dict[str, Suggestion] = {}
    for text, exchange in product(texts, replies):
        for one in _suggested(sandbox, exchange.reply, text)[:1]:
            one["url"] = exchange.request.url
            one["description"] += ". This is the page's own API: watch this suggestion's url, which needs no browser"
            unique[f"{one['url']} {one['condition']}"] = one
    advice = readings.advice or Advice()
    suggestions = [*islice(unique.values(), _MOST_SUGGESTIONS), *advice.suggestions]
    return replace(readings, advice=replace(advice, suggestions=suggestions))


def _can_be_watched(exchange: PageExchange) -> bool:
    request = exchange.request
    is_json = exchange.succeeded and request.purpose == "data" and exchange.is_json
    is_plain = request.method == "GET" and not any(map(_OWN_HEADER.fullmatch, request.headers))
    return is_json and is_plain and len(request.url) <= URL_CHARS


def _wanted(readings: Readings, spec: ConditionSet) -> Iterator[str | None]:
    """Yield the texts to look for. None asks for the general suggestions."""
    values: list[Json] = [spec.find]
    for condition, reading in zip(spec.conditions, readings.conditions, strict=True):
        if condition.type in ("selector_text", "product") and not isinstance(reading.value, bool):
            values.append(reading.value)
        elif condition.type == "text_contains":
            values.append(condition.value)
    for text in (str(value)[:200] for value in values if value):
        yield text
        # A page shows "$1,299.00" where its API says 1299.
        if len(numbers := _NUMBER.findall(text)) == 1:
            yield numbers[0].replace(",", "")
    if any(each.type == "new_items" for each in spec.conditions) or not (spec.conditions or spec.find):
        yield None


def _suggested(sandbox: Sandbox, reply: Page, text: str | None) -> list[Suggestion]:
    with suppress(CheckFailed):
        advice = sandbox.read(reply, ConditionSet(suggest=True, find=text), [], lambda _: b"").advice
        return advice.suggestions if advice else []
    return []
