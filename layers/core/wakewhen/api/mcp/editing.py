"""An edit through MCP, in which a model can change one condition without repeating all of them."""

from wakewhen.api.context import Context
from wakewhen.model.errors import invalid
from wakewhen.model.replies import Edited
from wakewhen.model.values import Json


def edit(context: Context, name: str, changes: dict[str, Json]) -> Edited:
    # Many clients send null for a field that they mean to leave out.
    patch = {field: value for field, value in changes.items() if value is not None}
    given = patch.get("conditions")
    if isinstance(given, list) and given and all(isinstance(each, dict) and not each.get("type") for each in given):
        current = context.service.details.get(context.caller, name).get("definition", {}).get("conditions")
        if current:
            patch["conditions"] = _merged(current, given)
    return context.service.editor.edit(context.caller, name, patch)


def _merged(current: list[dict[str, Json]], changes: list[dict[str, Json]]) -> list[dict[str, Json]]:
    by_id = {condition["id"]: condition for condition in current}
    for index, change in enumerate(changes):
        if not isinstance(name := change.get("id"), str) or name not in by_id:
            raise invalid(f"changes.conditions[{index}].id", f"must be one of this watch's ids: {', '.join(by_id)}.")
        by_id[name] = by_id[name] | {field: value for field, value in change.items() if value is not None}
    return list(by_id.values())
