"""Setting an organisation's policies, and showing a key what they mean for it."""

import re
from dataclasses import dataclass
from typing import Literal, TypeAlias, cast

from wakewhen.accounts.audit import Audit, listed
from wakewhen.accounts.changes import AccessChanges
from wakewhen.accounts.keys import key_summary, known_in_other_case, live_keys
from wakewhen.accounts.organisations import Organisations
from wakewhen.accounts.policy import ACTION, TOOLS, action_denial, matches, tool_denial
from wakewhen.accounts.quotas import quotas_of
from wakewhen.accounts.records import Caller, Organisation
from wakewhen.accounts.requests import Named
from wakewhen.model.errors import invalid
from wakewhen.model.replies import Identity, Impact, OrganisationSummary, Permission, Policy, PolicyList
from wakewhen.model.requests import parse
from wakewhen.model.settings import Settings
from wakewhen.model.times import Clock
from wakewhen.storage import layout
from wakewhen.storage.items import Address, Delete, Put
from wakewhen.storage.store import Store

PolicyLayer: TypeAlias = Literal["org", "user", "app"]


@dataclass(frozen=True)
class Policies:
    store: Store
    clock: Clock
    organisations: Organisations
    changes: AccessChanges
    audit: Audit
    settings: Settings

    def put(
        self, caller: Caller, layer: PolicyLayer, name: str | None, allow: list[str], dry_run: bool = False
    ) -> Policy | Impact:
        self.audit.require_admin(caller, "policy.put")
        org, address = caller.owner.org, _address(caller, layer, name)
        warnings = [*self._check_name(org, layer, name), *_unmatched_entry_warnings(allow)]
        change = Put(layout.pack(address, allow))
        if dry_run:
            item = self.store.get(address)
            dropped = [each for each in (layout.unpack(item, list[str]) if item else []) if not matches(allow, each)]
            losses = [f"This replaces the present list, which also allows {', '.join(dropped)}."] if dropped else []
            return {**self.changes.dry_run(org, change, losses), "warnings": warnings}
        record = self.audit.record(caller.owner, "policy.put", _target(layer, name), detail=f"allow: {listed(allow)}")
        self.changes.apply(org, change, record)
        policy: Policy = {"layer": layer, "name": name, "allow": allow}
        return {**policy, "warnings": warnings} if warnings else policy

    def delete(self, caller: Caller, layer: PolicyLayer, name: str | None) -> Policy:
        """Remove a layer's allow-list, so that the layer allows everything."""
        self.audit.require_admin(caller, "policy.delete")
        record = self.audit.record(caller.owner, "policy.delete", _target(layer, name))
        self.store.write(Delete(_address(caller, layer, name)), record)
        return {"layer": layer, "name": name, "allow": None}

    def all(self, caller: Caller) -> PolicyList:
        self.audit.require_admin(caller, "policy.list")
        policies: list[Policy] = []
        for item in self.store.query(*layout.of_org(caller.owner.org, layout.POLICIES)):
            _, layer, name = item.address.name.split("#")
            allow = layout.unpack(item, list[str])
            policies.append({"layer": cast(PolicyLayer, layer), "name": name or None, "allow": allow})
        return {"policies": policies}

    def allow_monitor_writes(self, caller: Caller, allowed: bool) -> OrganisationSummary:
        self.audit.require_admin(caller, "org.update")
        return self._summary(
            self.organisations.update(caller.owner.org, {"allow_monitor_writes": allowed}, caller.owner)
        )

    def whoami(self, caller: Caller) -> Identity:
        return {
            "org": self._summary(caller.organisation),
            "key": key_summary(caller.key),
            "policies": {layer: list(allow) for layer, allow in caller.chain.items()},
            "tools": [_permission(caller, tool) for tool in TOOLS],
            "minIntervalSeconds": self.settings.min_interval_seconds,
        }

    def _check_name(self, org: str, layer: PolicyLayer, name: str | None) -> list[str]:
        """Refuse a name in the wrong case. Only warn of a name that no key has, since its key may be issued later."""
        if name is None:
            return []
        owners = [key.owner for key in live_keys(self.store, org, self.clock())]
        known = {owner.user if layer == "user" else owner.app or "" for owner in owners}
        if meant := known_in_other_case(name, known):
            raise invalid("name", f"no key is for {name}, and names are case-sensitive. Did you mean {meant}?")
        return [] if name in known else [f"No key is for the {layer} {name} yet, so this limits nobody for now."]

    def _summary(self, organisation: Organisation) -> OrganisationSummary:
        return {
            "name": organisation.name,
            "allowMonitorWrites": organisation.allow_monitor_writes,
            "quotas": quotas_of(organisation, self.settings),
        }


def _address(caller: Caller, layer: PolicyLayer, name: str | None) -> Address:
    if name is not None:
        parse(Named, {"name": name})
    return layout.policy(caller.owner.org, layer, name)


def _target(layer: PolicyLayer, name: str | None) -> str:
    return f"{layer}/{name}" if name else layer


def _unmatched_entry_warnings(allow: list[str]) -> list[str]:
    """Warn of entries that allow nothing here. They are not refused, since they may name another system's actions."""
    actions = dict.fromkeys(ACTION.values())
    return [
        f"{each} allows nothing in wakewhen, whose actions are {', '.join(actions)} and tool.APP.TOOL."
        for each in allow
        if not re.fullmatch(r"tool\.(.+\..+|.*\*.*)|\*.*", each) and not any(matches([each], one) for one in actions)
    ]


def _permission(caller: Caller, tool: str) -> Permission:
    if denial := tool_denial(caller, tool):
        return {"tool": tool, "allowed": False, "why": denial}
    actions = " and ".join(ACTION[kind] for kind in TOOLS[tool] if not action_denial(caller, ACTION[kind]))
    why = f"Every policy ({', '.join(caller.chain)}) allows {actions}." if caller.chain else "No policy applies."
    return {"tool": tool, "allowed": True, "why": why}
