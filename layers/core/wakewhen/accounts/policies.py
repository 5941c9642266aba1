"""Setting an organisation's policies, and showing a key what they mean for it."""

from dataclasses import dataclass
from typing import Literal, TypeAlias, cast

from wakewhen.accounts.audit import Audit
from wakewhen.accounts.keys import key_summary
from wakewhen.accounts.organisations import Organisations
from wakewhen.accounts.policy import ACTION, TOOLS, action_denial, tool_denial
from wakewhen.accounts.quotas import quotas_of
from wakewhen.accounts.records import Caller, Organisation
from wakewhen.accounts.requests import Named
from wakewhen.model.replies import Identity, OrganisationSummary, Permission, Policy, PolicyList
from wakewhen.model.requests import parse
from wakewhen.model.settings import Settings
from wakewhen.storage import layout
from wakewhen.storage.items import Delete, Put
from wakewhen.storage.store import Store

PolicyLayer: TypeAlias = Literal["org", "user", "app"]


@dataclass(frozen=True)
class Policies:
    store: Store
    organisations: Organisations
    audit: Audit
    settings: Settings

    def put(self, caller: Caller, layer: PolicyLayer, name: str | None, allow: list[str] | None) -> Policy:
        """With no list, the layer has no say any more."""
        action = "policy.delete" if allow is None else "policy.put"
        self.audit.require_admin(caller, action)
        if name is not None:
            parse(Named, {"name": name})
        address = layout.policy(caller.owner.org, layer, name)
        record = self.audit.record(caller.owner, action, f"{layer}/{name}" if name else layer)
        self.store.write(Delete(address) if allow is None else Put(layout.pack(address, allow)), record)
        return {"layer": layer, "name": name, "allow": allow}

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

    def _summary(self, organisation: Organisation) -> OrganisationSummary:
        return {
            "name": organisation.name,
            "allowMonitorWrites": organisation.allow_monitor_writes,
            "quotas": quotas_of(organisation, self.settings),
        }


def _permission(caller: Caller, tool: str) -> Permission:
    if denial := tool_denial(caller, tool):
        return {"tool": tool, "allowed": False, "why": denial}
    actions = " and ".join(ACTION[kind] for kind in TOOLS[tool] if not action_denial(caller, ACTION[kind]))
    why = f"Every policy ({', '.join(caller.chain)}) allows {actions}." if caller.chain else "No policy applies."
    return {"tool": tool, "allowed": True, "why": why}
