"""The flags that say what to watch for, and the conditions that they make."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

import click

from wakewhen.cli.files import literal, parse_fields
from wakewhen.cli.options import Decorator, together
from wakewhen.conditions import catalogue
from wakewhen.model.values import Json

Condition = dict[str, Json]

TESTS = {entry.flag: op for op, entry in catalogue.OPS.items() if entry.flag}
STATUS_OPS = {"": "eq", "=": "eq", "!=": "ne", "<": "lt", "<=": "lte", ">": "gt", ">=": "gte"}
_METAVARS = {None: "VALUE", "text": "REGEX", "number": "NUMBER", "amount": "AMOUNT"}


def _test_option(flag: str) -> Decorator:
    entry = catalogue.OPS[TESTS[flag]]
    words = f"The value {entry.label} this{', such as 10 or 5%' if entry.operand == 'amount' else ''}."
    return click.option(f"--{flag}", multiple=True, metavar=_METAVARS[entry.operand], help=words)


def _single(name: str, **settings: Any) -> Decorator:
    """An option that may be given once. click would keep the last of several, and silently drop a condition."""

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
    _single("--selector", metavar="CSS", help="The value to test is this element's text."),
    _single("--attribute", metavar="NAME", help="The value is this attribute of the --selector element."),
    _single("--path", metavar="PATH", help="The value is at this path in JSON, such as items[0].price."),
    _single(
        "--product", type=click.Choice(["price", "availability"]), help="The value is this fact about the product."
    ),
    _single("--variant", metavar="TEXT", help="One size or colour of the product: its SKU, or words of its name."),
    *map(_test_option, TESTS),
    click.option("--exists", is_flag=True, help="The value is there."),
    click.option("--missing", is_flag=True, help="The value is not there."),
    click.option("--changed", is_flag=True, help="The value, or else the page, has changed. This is the default."),
    click.option("--new-items", is_flag=True, help="The list or feed has new items. --contains and --regex filter."),
    _single("--item-key", metavar="KEY", help="The path or attribute that tells items or records apart."),
    click.option("--not", "negated", is_flag=True, help="Negate each test that is not about a change."),
    click.option("--every-match", is_flag=True, help="All of the path's matches must pass, not just one."),
    click.option("--as-version", is_flag=True, help="Compare versions, so that 1.10 is above 1.9."),
    click.option("--ignore-case/--match-case", default=None, help="How text is compared."),
    click.option("--decimal", type=click.Choice([".", ","]), help="The page's decimal mark."),
    click.option("--condition", multiple=True, metavar="JSON", help="A condition as the API takes it."),
)


def conditions_from(flags: Mapping[str, Any]) -> list[Condition]:
    """Return the conditions that the flags ask for, without ids."""
    others = [
        *({"type": "text_contains", "value": text} for text in flags["text"]),
        *({"type": "text_contains", "value": text, "not": True} for text in flags["no_text"]),
        *([{"type": "product", "field": "inStock", "op": "eq", "value": True}] if flags["in_stock"] else []),
        *map(_status, flags["status"]),
    ]
    made = [*_value_tests(flags, alone=not others), *others]
    _modify(made, flags)
    return made + [parse_fields(text, "--condition") for text in flags["condition"]]


def _status(test: str) -> Condition:
    if test == "changed":
        return {"type": "status", "op": "changed"}
    if match := re.fullmatch(r"(|=|!=|[<>]=?) *([0-9]{1,3})", test.strip()):
        return {"type": "status", "op": STATUS_OPS[match[1]], "value": int(match[2])}
    raise click.UsageError("--status takes a code such as 200, a test such as '!=200' or '>=500', or changed.")


def _value_tests(flags: Mapping[str, Any], alone: bool) -> Iterator[Condition]:
    """Yield the tests of what --selector, --path or --product names. `alone` means that no flag gave another test."""
    subject = {name: flags[name] for name in ("selector", "attribute", "path") if flags[name] is not None}
    if flags["product"]:
        subject["field"] = flags["product"]
    tests: list[tuple[str, str | None]] = [
        (op, value) for flag, op in TESTS.items() for value in flags[flag.replace("-", "_")]
    ]
    if flags["new_items"]:
        filters = [test for test in tests if test[0] in ("contains", "regex")]
        if len(dict(filters)) < len(filters):
            raise click.UsageError("--new-items takes one --contains and one --regex. For either word: --regex 'a|b'.")
        yield {"type": "new_items", **subject, **dict(filters)}
        tests = [test for test in tests if test not in filters]
    tests += [(op, None) for op in ("exists", "missing", "changed") if flags[op]]
    if subject and not tests and not flags["new_items"]:
        if not alone:
            raise click.UsageError(
                "Say how to test that value, with --contains, --below, --exists, --changed or the like. "
                "--text always searches the whole page."
            )
        tests = [("changed", None)]
    yield from (_test(subject, op, value, flags["as_version"]) for op, value in tests)


def _test(subject: Condition, op: str, value: str | None, as_version: bool = False) -> Condition:
    if op == "missing":
        return {**_test(subject, "exists", None), "not": True}
    operand = {} if value is None else {"value": value}
    if "field" in subject:
        return {"type": "product", **subject, "op": op, **operand}
    if "path" in subject:
        if op == "eq" and value is not None and not as_version:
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
    """Apply flags such as --not to the conditions that take them. A flag that applies to none is an error."""

    def applicable(flag: str, needs: str, takes_it: Callable[[Condition], bool]) -> list[Condition]:
        if chosen := list(filter(takes_it, conditions)):
            return chosen
        raise click.UsageError(f"{flag} needs {needs}.")

    if flags["negated"]:
        for each in applicable("--not", "a test that is not about a change, such as --text", _is_absolute):
            each["not"] = not each.get("not")
    if flags["ignore_case"] is not None:
        for each in applicable("--ignore-case or --match-case", "a test of text, such as --text", _compares_text):
            each["ignoreCase"] = flags["ignore_case"]
    if flags["decimal"]:
        for each in applicable("--decimal", "a test of a number, such as --below", _reads_a_number):
            each["decimal"] = flags["decimal"]
    for flag, field, value, needs in (
        ("--variant", "variant", flags["variant"], "--product or --in-stock"),
        ("--item-key", "key", flags["item_key"], "--new-items, or --path with --changed"),
        ("--every-match", "every", flags["every_match"], "--path and a test such as --equals"),
        ("--as-version", "as", flags["as_version"] and "version", "--selector or --path, and a test such as --above"),
    ):
        for each in applicable(flag, needs, partial(_takes, field)) if value else ():
            each[field] = value


def _takes(field: str, condition: Condition) -> bool:
    return field in catalogue.TYPES[condition["type"]].optional and catalogue.goes_with(field, condition.get("op"))


def _is_absolute(condition: Condition) -> bool:
    return not catalogue.is_change(condition["type"], condition.get("op"))


def _reads_a_number(condition: Condition) -> bool:
    return condition.get("op") in catalogue.NUMBER_OPS and _takes("decimal", condition)


def _compares_text(condition: Condition) -> bool:
    operand = condition.get("value", condition.get("contains", condition.get("regex")))
    return isinstance(operand, str) and condition.get("op") not in catalogue.NUMBER_OPS
