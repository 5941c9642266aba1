"""The client's methods for keys, policies, the audit log, credentials and apps."""

from collections.abc import Iterator, Sequence
from typing import Literal, TypeAlias, cast

from wakewhen.client.base import PAGE, BaseClient, Fields, segment
from wakewhen.model import replies
from wakewhen.model.enums import Role

Layer: TypeAlias = Literal["org", "user", "app"]


class AccountsClient(BaseClient):
    def whoami(self) -> replies.Identity:
        return self._call(replies.Identity, "GET", "/v1/whoami")

    def allow_monitor_writes(self, allowed: bool) -> replies.OrganisationSummary:
        return self._call(replies.OrganisationSummary, "PUT", "/v1/org", {"allowMonitorWrites": allowed})

    def create_key(
        self,
        user: str,
        role: Role = "member",
        app: str | None = None,
        allow: Sequence[str] | None = None,
        tools: Sequence[str] | None = None,
    ) -> replies.IssuedKey:
        body = {"user": user, "role": role, "app": app, "allow": allow, "tools": tools}
        return self._call(replies.IssuedKey, "POST", "/v1/keys", body)

    def keys(self) -> replies.KeyList:
        return self._call(replies.KeyList, "GET", "/v1/keys")

    def rotate_key(self, key_id: str) -> replies.IssuedKey:
        return self._call(replies.IssuedKey, "POST", f"/v1/keys/{segment(key_id)}/rotate")

    def delete_key(self, key_id: str) -> replies.Deleted:
        return self._call(replies.Deleted, "DELETE", f"/v1/keys/{segment(key_id)}")

    def policies(self) -> replies.PolicyList:
        return self._call(replies.PolicyList, "GET", "/v1/policies")

    def set_policy(self, layer: Layer, name: str | None, allow: Sequence[str]) -> replies.Policy:
        """The organisation's layer has no name."""
        return self._call(replies.Policy, "PUT", _policy_path(layer, name), {"allow": allow})

    def delete_policy(self, layer: Layer, name: str | None = None) -> replies.Policy:
        return self._call(replies.Policy, "DELETE", _policy_path(layer, name))

    def audit(self, page: int = PAGE) -> Iterator[replies.AuditRecord]:
        """Newest first."""
        return self._pages("/v1/audit", "records", limit=page)

    def create_credential(self, request: Fields) -> replies.CredentialSummary:
        return self._call(replies.CredentialSummary, "POST", "/v1/credentials", dict(request))

    def credentials(self) -> replies.CredentialList:
        return self._call(replies.CredentialList, "GET", "/v1/credentials")

    def replace_credential(self, urn: str, request: Fields) -> replies.CredentialSummary:
        return self._call(replies.CredentialSummary, "PUT", f"/v1/credentials/{segment(urn)}", dict(request))

    def delete_credential(self, urn: str) -> replies.Deleted:
        return self._call(replies.Deleted, "DELETE", f"/v1/credentials/{segment(urn)}")

    def apps(self) -> replies.AppList:
        return self._call(replies.AppList, "GET", "/v1/apps")

    def put_app(
        self, name: str, url: str, shared_credential: str | None = None, read_only_tools: Sequence[str] = ()
    ) -> replies.AppSummary:
        body = {"url": url, "sharedCredential": shared_credential, "readOnlyTools": read_only_tools}
        return self._call(replies.AppSummary, "PUT", f"/v1/apps/{segment(name)}", body)

    def delete_app(self, name: str) -> replies.Deleted:
        return self._call(replies.Deleted, "DELETE", f"/v1/apps/{segment(name)}")

    def set_app_credential(self, name: str, urn: str | None) -> replies.AppSummary:
        """None goes back to the app's shared credential."""
        method, body = ("DELETE", None) if urn is None else ("PUT", {"urn": urn})
        return self._call(replies.AppSummary, method, f"/v1/apps/{segment(name)}/credential", body)

    def tools(self, words: str = "", limit: int = 20) -> replies.ToolList:
        return cast(replies.ToolList, self.connection.call("GET", "/v1/tools", query={"q": words, "limit": limit}))


def _policy_path(layer: Layer, name: str | None) -> str:
    if (layer == "org") != (name is None):
        raise ValueError("A user's or an app's policy needs its name, and the organisation's has none.")
    return f"/v1/policies/{layer}" + ("" if name is None else f"/{segment(name)}")
