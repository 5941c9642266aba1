"""The flags that say what to watch for, and the conditions that they make."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

import click

from wakewhen.cli.files import literal, parse_fields
from wakewhen.cli.options import Decorator, together
from wakewhen.model.values import Json

Condition = dict[str, Json]

TESTS = {
    "contains": ("contains", "TEXT", "It contains this."),
    "equals": ("eq", "VALUE", "It is this."),
    "regex": ("regex", "REGEX", "Its text matches this."),
    "below": ("lt", "NUMBER", "Its number is less than this."),
    "at-most": ("lte", "NUMBER", "Its number is this or less."),
    "above": ("gt", "NUMBER", "Its number is more than this."),
    "at-least": ("gte", "NUMBER", "Its number is this or more."),
    "dropped": ("dropped", "AMOUNT", "Its number has fallen by this much, such as 10 or 5%."),
    "rose": ("rose", "AMOUNT", "Its number has risen by this much."),
}
STATUS_OPS = {"": "eq", "=": "eq", "!=": "ne", "<": "lt", "<=": "lte", ">": "gt", ">=": "gte"}
CHANGE_OPS = ("changed", "dropped", "rose")
NUMBER_OPS = ("lt", "lte", "gt", "gte", "dropped", "rose")


def _single(name: str, **settings: Any) -> Decorator:
    """click would keep the last of several, and so drop a condition without a word."""

    def only(_: click.Context, __: click.Parameter, values: tuple[str, ...]) -> str | None:
        if len(values) > 1:
            raise click.UsageError(f"{name} can be given once. For further conditions use --condition, or a file.")
        return values[0] if values else None

    return click.option(name, multiple=True, callback=only, **settings)


condition_options = together(
    click.option("--text", multiple=True, help="The page shows this text."),
    click.option("--no-text", multiple=True, help="The page does not show this text."),
    click.option("--in-stock", is_flag=True, help="The page's product can be bought."),
    click.option("--status", multiple=True, metavar="TEST", help="The HTTP status: 200, '!=200', '>=500' or changed."),
    _single("--selector", metavar="CSS", help="Test this element…"),
    _single("--attribute", metavar="NAME", help="…or this attribute of it…"),
    _single("--path", metavar="PATH", help="…or this JSON value, such as items[0].price…"),
    _single("--product", type=click.Choice(["price", "availability"]), help="…or this fact about the product."),
    *(
        click.option(f"--{flag}", multiple=True, metavar=metavar, help=text)
        for flag, (_, metavar, text) in TESTS.items()
    ),
    click.option("--exists", is_flag=True, help="It is there."),
    click.option("--missing", is_flag=True, help="It is not there."),
    click.option("--changed", is_flag=True, help="It, or the whole page, has changed. This is the default."),
    click.option("--new-items", is_flag=True, help="It, or the feed, has new items. --contains and --regex filter."),
    _single("--item-key", metavar="KEY", help="The path or attribute that tells items apart."),
    click.option("--not", "negated", is_flag=True, help="Turn round each test that is not about a change."),
    click.option("--ignore-case/--match-case", default=None, help="How text is compared."),
    click.option("--decimal", type=click.Choice([".", ","]), help="The page's decimal mark."),
    click.option("--condition", multiple=True, metavar="JSON", help="A condition as the API takes it."),
)


def conditions_from(flags: Mapping[str, Any]) -> list[Condition]:
    """Without ids. None at all if no flag asks for one."""
    others = [
        *({"type": "text_contains", "value": text} for text in flags["text"]),
        *({"type": "text_contains", "value": text, "not": True} for text in flags["no_text"]),
        *([{"type": "product", "field": "inStock", "op": "eq", "value": True}] if flags["in_stock"] else []),
        *map(_status, flags["status"]),
    ]
    made = [*_of_subject(flags, alone=not others), *others]
    _modify(made, flags)
    return made + [parse_fields(text, "--condition") for text in flags["condition"]]


def _status(test: str) -> Condition:
    if test == "changed":
        return {"type": "status", "op": "changed"}
    if match := re.fullmatch(r"(|=|!=|[<>]=?) *([0-9]{1,3})", test.strip()):
        return {"type": "status", "op": STATUS_OPS[match[1]], "value": int(match[2])}
    raise click.UsageError("--status takes a code such as 200, a test such as '!=200' or '>=500', or changed.")


def _of_subject(flags: Mapping[str, Any], alone: bool) -> Iterator[Condition]:
    subject = {name: flags[name] for name in ("selector", "attribute", "path") if flags[name] is not None}
    if flags["product"]:
        subject["field"] = flags["product"]
    tests = [(op, value) for flag, (op, *_) in TESTS.items() for value in flags[flag.replace("-", "_")]]
    if flags["new_items"]:
        filters = [test for test in tests if test[0] in ("contains", "regex")]
        if len(dict(filters)) < len(filters):
            raise click.UsageError("--new-items takes one --contains and one --regex. For either word: --regex 'a|b'.")
        key = {"key": flags["item_key"]} if flags["item_key"] else {}
        yield {"type": "new_items", **subject, **dict(filters), **key}
        tests = [test for test in tests if test not in filters]
    elif flags["item_key"]:
        raise click.UsageError("--item-key goes with --new-items.")
    tests += [(op, None) for op in ("exists", "missing", "changed") if flags[op]]
    if subject and not tests and not flags["new_items"]:
        if not alone:
            raise click.UsageError(
                "Say what to test there, with --contains, --below, --exists, --changed or the like. "
                "--text always searches the whole page."
            )
        tests = [("changed", None)]
    yield from (_test(subject, op, value) for op, value in tests)


def _test(subject: Condition, op: str, value: str | None) -> Condition:
    if op == "missing":
        return {**_test(subject, "exists", None), "not": True}
    operand = {} if value is None else {"value": value}
    if "field" in subject:
        return {"type": "product", **subject, "op": op, **operand}
    if "path" in subject:
        if op == "eq" and value is not None:
            quoted = re.fullmatch(r'"(.*)"', value)
            operand = {"value": quoted[1] if quoted else literal(value)}
        return {"type": "json_path", **subject, "op": op, **operand}
    if op == "changed" and "attribute" not in subject:
        return {"type": "content_changed", **subject}
    if not subject and op == "contains":
        return {"type": "text_contains", **operand}
    if not subject and op == "regex":
        subject = {"selector": "body"}
    if "selector" not in subject:
        raise click.UsageError("Say where to look, with --selector, --path or --product.")
    if op == "exists":
        return {"type": "selector_exists", **subject}
    return {"type": "selector_text", **subject, "op": "equals" if op == "eq" else op, **operand}


def _modify(conditions: list[Condition], flags: Mapping[str, Any]) -> None:
    """Each modifier goes to the conditions that it makes sense for, and there must be one."""

    def those(flag: str, needs: str, chosen: list[Condition]) -> list[Condition]:
        if not chosen:
            raise click.UsageError(f"{flag} needs {needs}.")
        return chosen

    if flags["negated"]:
        changes = ("content_changed", "new_items")
        absolute = [each for each in conditions if each["type"] not in changes and each.get("op") not in CHANGE_OPS]
        for each in those("--not", "a test that is not about a change, such as --text", absolute):
            each["not"] = not each.get("not")
    if flags["ignore_case"] is not None:
        textual = [each for each in conditions if _compares_text(each)]
        for each in those("--ignore-case or --match-case", "a test of text, such as --text or --regex", textual):
            each["ignoreCase"] = flags["ignore_case"]
    if flags["decimal"]:
        numeric = [each for each in conditions if each.get("op") in NUMBER_OPS and each["type"] != "status"]
        for each in those("--decimal", "a test of a number, such as --below", numeric):
            each["decimal"] = flags["decimal"]


def _compares_text(condition: Condition) -> bool:
    operand = condition.get("value", condition.get("contains", condition.get("regex")))
    return isinstance(operand, str) and condition.get("op") not in NUMBER_OPS
