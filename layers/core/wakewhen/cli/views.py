"""Check reports, start replies and events, as people read them. Outside text is always indented and on one line."""

import shlex
from collections.abc import Iterator

from wakewhen.cli.output import cell, clip, facts, pasteable, relative, span, table
from wakewhen.model.replies import CheckReport, ConditionReport, Event, Started
from wakewhen.model.replies.suggestions import Suggestion
from wakewhen.model.values import Json
from wakewhen.rules.fence import one_line

VALUE_WIDTH = 200
SHOWN_ONCE = {"webhookSecret": "Webhook secret", "postUrl": "Post to", "signingSecret": "Signing secret"}
HAPPENED = {"poll.triggered": "fired", "poll.failed": "has a problem", "poll.expired": "expired"}


def report_view(report: CheckReport, preview: bool = False) -> str:
    lines = []
    if report["ok"] and (conditions := report.get("conditions")):
        lines.append(table(("condition", "holds", "reads"), map(reading_cells, conditions)))
        lines += [line for condition in conditions for line in _found_lines(condition)]
    lines += [
        f"  {cell(tool)} gave: {clip(one_line(got), VALUE_WIDTH)}"
        for tool, got in report.get("toolResults", {}).items()
    ]
    lines += [f"  log: {cell(line)}" for line in report.get("logs", ())]
    lines += [f"  emit: {one_line(data)}" for data in report.get("events", ())]
    if report.get("rendered"):
        lines.append("The page was rendered in a browser.")
    lines += problem_lines(report)
    if suggestions := report.get("suggestions"):
        lines += ["Suggestions:", *(line for each in suggestions for line in _suggestion_lines(each))]
    if report["ok"] and (report.get("conditions") or report.get("logs") is not None):
        verdicts = ("It would not fire now.", "It would fire now.") if preview else ("It has not fired.", "It fired.")
        lines.append(verdicts[report["fired"]])
    return "\n".join(lines) or "There is nothing to suggest. Name a text on the page with --find, or give a condition."


def problem_lines(report: CheckReport) -> Iterator[str]:
    if error := report["error"]:
        yield f"The check failed ({error['code']}): {cell(error.get('message'))}"
    for warning in report["warnings"]:
        about = f" in {warning['id']}" if "id" in warning else ""
        yield f"Warning{about} ({warning['code']}): {cell(warning['message'])}"


def reading_cells(condition: ConditionReport) -> tuple[object, ...]:
    reads = ["-" if condition["value"] is None else clip(one_line(condition["value"]), VALUE_WIDTH)]
    if "currency" in condition:
        reads.append(condition["currency"])
    if "source" in condition:
        reads.append(f"(source: {condition['source']})")
    if "keyedBy" in condition:
        reads.append(f"(items are known by {condition['keyedBy']})")
    return condition["id"], "unknown" if condition.get("unknown") else condition["holds"], " ".join(reads)


def _found_lines(condition: ConditionReport) -> Iterator[str]:
    name = cell(condition["id"])
    if values := condition.get("values"):
        yield f"  {name} matches several values: {clip(one_line(values), VALUE_WIDTH)}"
    for item in condition.get("items", ()):
        yield f"  {name} {'keeps' if item['kept'] else 'skips'}: {clip(cell(item['text']), VALUE_WIDTH)}"
    for part in condition.get("leftOut", ()):
        yield f"  {name} leaves out {part['reason']}: {cell(part['text'])}"


def _suggestion_lines(suggestion: Suggestion) -> Iterator[str]:
    """Yield a suggestion's description, and its arguments for `wakewhen start`."""
    value = "" if suggestion["value"] is None else f": {clip(one_line(suggestion['value']), VALUE_WIDTH)}"
    address = [cell(suggestion["url"])] if "url" in suggestion else []
    yield f"  {cell(suggestion['description'])}{value}"
    yield f"    {shlex.join([*address, '--condition', one_line(suggestion['condition'])])}"


def timing(interval: int, request: Json = None) -> str | None:
    """Say when a watch is checked. Only its start request shows whether that is by cron."""
    match request:
        case {"schedule": {"cron": cron, **rest}}:
            return f"by cron {cell(cron)} ({cell(rest.get('timeZone') or 'UTC')})"
    return f"every {span(interval)}" if interval else None


def started_view(started: Started, request: Json = None, waiting: bool = False) -> str:
    summary = {
        "Watch": f"{started['ref']} ({started['status']})",
        "Page": started.get("pageUrl"),
        "Runs": timing(started["intervalSeconds"], request),
        "Expires": relative(started["expiresAt"]) if started["status"] in ("active", "paused") else None,
        "Secret": f"{started['monitor']} (shown only now)",
        **{label: started.get(field) for field, label in SHOWN_ONCE.items()},
    }
    # A channel has read nothing until its first post.
    first = [report_view(started["firstCheck"])] if "firstCheck" in started and "postUrl" not in started else []
    last = "" if waiting else f"\nTo wait for it: {pasteable('wait', started['url'])}"
    return "\n\n".join([facts(summary), *first]) + f"\n{last}"


def event_view(event: Event) -> str:
    heading = f"{event['time']} {event['name']} {HAPPENED[event['kind']]} ({event['id']})"
    note = [f"note: {cell(event['note'])}"] if event["note"] else []
    summary = [f"summary: {cell(event['summary'])}"] if event.get("summary") else []
    return "\n  ".join([heading, *summary, *_data_lines(event), *note])


def _data_lines(event: Event) -> Iterator[str]:
    match event["kind"], event["data"]:
        case "poll.failed", {"error": {"code": code, "message": message}}:
            yield f"error: {cell(message)} ({cell(code)})"
        case "poll.triggered", {"pageUrl": url, "matched": list(matched), **rest}:
            yield f"page: {cell(url)}"
            for each in matched:
                yield from _match_lines(each)
            yield from (f"{cell(name)}: {one_line(value)}" for name, value in rest.items() if value)
        case _, data:
            yield f"data: {one_line(data)}"


def _match_lines(matched: Json) -> Iterator[str]:
    match matched:
        case {"id": name, "added": list(added), "removed": list(removed)}:
            yield f"{cell(name)}:"
            yield from (f"  - {cell(line)}" for line in removed)
            yield from (f"  + {cell(line)}" for line in added)
        case {"id": name, "added": list(added), "addedCount": count}:
            yield f"{cell(name)}: {cell(count)} new"
            yield from (f"  + {one_line(item)}" for item in added)
        case {"id": name, "changes": list(changes)}:
            yield f"{cell(name)}:"
            yield from (f"  {one_line(change)}" for change in changes)
        case {"id": name, "value": value, "previous": previous}:
            yield f"{cell(name)}: {one_line(value)} (was {one_line(previous)})"
        case {"id": name, "value": value}:
            yield f"{cell(name)}: {one_line(value)}"
        case _:
            yield f"matched: {one_line(matched)}"
