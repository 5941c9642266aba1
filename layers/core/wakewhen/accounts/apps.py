"""Registering apps, and finding the tools that a caller's scripts may use."""

import json
import re
from concurrent.futures import ThreadPoolExecutor

from wakewhen.accounts.app_tools import WEB, AppTools, is_read_only
from wakewhen.accounts.audit import Audit
from wakewhen.accounts.keyring import Keyring
from wakewhen.accounts.policy import action_denial
from wakewhen.accounts.records import App, Caller
from wakewhen.accounts.requests import AppName, AppRequest, SearchRequest, WebGetRequest
from wakewhen.model.errors import CheckFailed, Refusal, invalid
from wakewhen.model.replies import AppList, AppProblem, AppSummary, Deleted, ToolList, ToolSummary
from wakewhen.model.requests import parse
from wakewhen.model.values import shorten
from wakewhen.net.ports import AppTool, Web
from wakewhen.rules.masking import mask_url, origin
from wakewhen.storage import layout
from wakewhen.storage.items import Delete, Put
from wakewhen.storage.store import Store

SEARCH_SECONDS = 10
DESCRIPTION_BYTES = 1000


class AppRegistry:
    def __init__(self, store: Store, app_tools: AppTools, keyring: Keyring, web: Web, audit: Audit) -> None:
        self._store = store
        self._app_tools = app_tools
        self._keyring = keyring
        self._web = web
        self._audit = audit

    def put(self, caller: Caller, name: str, request: AppRequest) -> AppSummary:
        self._audit.require_admin(caller, "app.put")
        if parse(AppName, {"name": name}).name == WEB:
            raise invalid("name", f"{WEB} is the built-in app: choose another name.")
        shared = request.shared_credential
        shared = shared and self._keyring.resolve(caller.owner, shared, request.url, "sharedCredential")
        try:
            self._web.admit(request.url)
        except CheckFailed as failed:
            raise Refusal("url_forbidden", failed.failure.message, "url") from None
        app = App(name, request.url, shared, tuple(request.read_only_tools))
        item = layout.pack(layout.app(caller.owner.org, name), app)
        self._store.write(Put(item), self._audit.record(caller.owner, "app.put", name))
        return self._summary(caller, app)

    def delete(self, caller: Caller, name: str) -> Deleted:
        self._audit.require_admin(caller, "app.delete")
        self._registered(caller, name)
        self._store.write(
            Delete(layout.app(caller.owner.org, name)), self._audit.record(caller.owner, "app.delete", name)
        )
        return {"deleted": name}

    def set_credential(self, caller: Caller, name: str, urn: str | None) -> AppSummary:
        """With None, the caller goes back to the shared one."""
        app, owner = self._registered(caller, name), caller.owner
        address = layout.app_credential(owner.org, name, owner.user)
        if urn:
            urn = self._keyring.resolve(owner, urn, app.url, "urn")
        change = Put(layout.pack(address, urn)) if urn else Delete(address)
        self._store.write(change, self._audit.record(owner, "app.credential", name))
        return self._summary(caller, app)

    def all(self, caller: Caller) -> AppList:
        return {"apps": [self._summary(caller, app) for app in self._apps(caller)]}

    def search(self, caller: Caller, request: SearchRequest) -> ToolList:
        self._audit.require_tool(caller, "search_tools")
        apps = self._apps(caller)
        with ThreadPoolExecutor(16) as pool:
            answers = list(pool.map(lambda app: self._tools(caller, app), apps))
        unavailable: list[AppProblem] = []
        found = [_describe(App(WEB, ""), _web_get())]
        for app, answer in zip(apps, answers, strict=True):
            if isinstance(answer, str):
                unavailable.append({"app": app.name, "message": answer})
            else:
                found += [_describe(app, tool) for tool in answer]

        words = _words(request.q)
        ranked = sorted(
            (-_score(tool, words), place)
            for place, tool in enumerate(found)
            if (tool["readOnly"] or caller.organisation.allow_monitor_writes)
            and not action_denial(caller, f"tool.{tool['app']}.{tool['name']}")
        )
        tools = [found[place] for score, place in ranked if score or not words]
        return {"tools": tools[: request.limit], "more": max(len(tools) - request.limit, 0), "unavailable": unavailable}

    def _apps(self, caller: Caller) -> list[App]:
        return [layout.unpack(item, App) for item in self._store.query(*layout.of_org(caller.owner.org, layout.APPS))]

    def _registered(self, caller: Caller, name: str) -> App:
        app = self._app_tools.app(caller.owner.org, name)
        if app is None:
            raise Refusal("not_found", "There is no such app. An admin registers one with PUT /v1/apps/{name}.")
        return app

    def _tools(self, caller: Caller, app: App) -> list[AppTool] | str:
        """An app's tools, or why it did not give them."""
        try:
            endpoint = self._app_tools.endpoint(caller.owner, app)
            if tools := self._app_tools.recent_tools(endpoint):
                return list(tools.values())
            with self._app_tools.connect(endpoint, SEARCH_SECONDS) as session:
                return list(self._app_tools.tools(endpoint, session).values())
        except CheckFailed as failed:
            return failed.failure.message

    def _summary(self, caller: Caller, app: App) -> AppSummary:
        return {
            "name": app.name,
            # Some servers carry their key in the path, and admins chose it for calls, not for members to read.
            "url": mask_url(app.url) if caller.is_admin else origin(app.url),
            "sharedCredential": app.shared_credential,
            "readOnlyTools": list(app.read_only_tools),
            "credential": self._app_tools.own_credential(caller.owner, app),
        }


def _web_get() -> AppTool:
    description = "Fetch a web page or URL. Gives parsed JSON, else the visible text, or with selector a list of texts."
    return AppTool("get", description, WebGetRequest.model_json_schema(), read_only=True)


def _describe(app: App, tool: AppTool) -> ToolSummary:
    names = (app.name, tool.name)
    call = "".join(
        f".{name}" if re.fullmatch(r"[A-Za-z_]\w*", name, re.A) else f"[{json.dumps(name)}]" for name in names
    )
    summary: ToolSummary = {
        "app": app.name,
        "name": tool.name,
        "call": f"tools{call}",
        "description": shorten(tool.description, DESCRIPTION_BYTES),
        "readOnly": is_read_only(app, tool),
        "inputSchema": tool.input_schema,
    }
    if tool.output_schema:
        summary["outputSchema"] = tool.output_schema
    return summary


def _words(text: str) -> list[str]:
    """Without a plural's s, so that "issues" finds get_issue."""
    return [word.removesuffix("s") or word for word in re.findall(r"[^\W_]+", text.casefold())]


def _score(tool: ToolSummary, words: list[str]) -> int:
    name, description = f"{tool['app']} {tool['name']}".casefold(), tool["description"].casefold()
    return sum(3 * (word in name) + (word in description) for word in words)
