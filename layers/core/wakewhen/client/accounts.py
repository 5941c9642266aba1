"""The client's methods for keys, grants, policies, the audit log, credentials and apps."""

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

    def delete_key_dry_run(self, key_id: str) -> replies.Impact:
        return self._dry_run("DELETE", f"/v1/keys/{segment(key_id)}")

    def grants(self) -> replies.GrantList:
        return self._call(replies.GrantList, "GET", "/v1/grants")

    def delete_grant(self, grant_id: str) -> replies.Deleted:
        return self._call(replies.Deleted, "DELETE", f"/v1/grants/{segment(grant_id)}")

    def delete_grant_dry_run(self, grant_id: str) -> replies.Impact:
        return self._dry_run("DELETE", f"/v1/grants/{segment(grant_id)}")

    def authorization(self, request_id: str) -> replies.AuthorizationSummary:
        return self._call(replies.AuthorizationSummary, "GET", f"/v1/authorizations/{segment(request_id)}")

    def answer_authorization(self, request_id: str, approve: bool) -> replies.AuthorizationAnswer:
        path = f"/v1/authorizations/{segment(request_id)}/{'approve' if approve else 'deny'}"
        return self._call(replies.AuthorizationAnswer, "POST", path)

    def sign_in_link(self) -> replies.SignInLink:
        return self._call(replies.SignInLink, "POST", "/v1/sign-in-links")

    def policies(self) -> replies.PolicyList:
        return self._call(replies.PolicyList, "GET", "/v1/policies")

    def set_policy(self, layer: Layer, name: str | None, allow: Sequence[str]) -> replies.Policy:
        """Replace an allow-list. For the layer "org", `name` is None."""
        return self._call(replies.Policy, "PUT", _policy_path(layer, name), {"allow": allow})

    def set_policy_dry_run(self, layer: Layer, name: str | None, allow: Sequence[str]) -> replies.Impact:
        return self._dry_run("PUT", _policy_path(layer, name), {"allow": allow})

    def delete_policy(self, layer: Layer, name: str | None = None) -> replies.Policy:
        return self._call(replies.Policy, "DELETE", _policy_path(layer, name))

    def audit(self, page: int = PAGE, **filters: str | None) -> Iterator[replies.AuditRecord]:
        """Read the audit log, newest first. The filters are user, action, target, outcome, since and until."""
        return self._pages("/v1/audit", "records", limit=page, **filters)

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
        self,
        name: str,
        url: str,
        shared_credential: str | None = None,
        read_only_tools: Sequence[str] = (),
        oauth_client: Fields | None = None,
    ) -> replies.AppSummary:
        body = _app_body(url, shared_credential, read_only_tools, oauth_client)
        return self._call(replies.AppSummary, "PUT", f"/v1/apps/{segment(name)}", body)

    def put_app_dry_run(
        self,
        name: str,
        url: str,
        shared_credential: str | None = None,
        read_only_tools: Sequence[str] = (),
        oauth_client: Fields | None = None,
    ) -> replies.Impact:
        body = _app_body(url, shared_credential, read_only_tools, oauth_client)
        return self._dry_run("PUT", f"/v1/apps/{segment(name)}", body)

    def set_read_only_tools(self, name: str, tools: Sequence[str]) -> replies.AppSummary:
        path = f"/v1/apps/{segment(name)}/read-only-tools"
        return self._call(replies.AppSummary, "PUT", path, {"readOnlyTools": tools})

    def begin_app_login(self, name: str, port: int | None = None) -> replies.AppLogin:
        """Begin a sign-in to an app. The browser comes back to this port on 127.0.0.1, or with None, to the console."""
        return self._call(replies.AppLogin, "POST", f"/v1/apps/{segment(name)}/login", {"port": port})

    def finish_app_login(self, name: str, callback_url: str) -> replies.AppSummary:
        path = f"/v1/apps/{segment(name)}/login/finish"
        return self._call(replies.AppSummary, "POST", path, {"callbackUrl": callback_url})

    def delete_app_dry_run(self, name: str) -> replies.Impact:
        return self._dry_run("DELETE", f"/v1/apps/{segment(name)}")

    def delete_app(self, name: str) -> replies.Deleted:
        return self._call(replies.Deleted, "DELETE", f"/v1/apps/{segment(name)}")

    def set_app_credential(self, name: str, urn: str | None) -> replies.AppSummary:
        """Choose your credential for an app. None signs out, and goes back to the app's shared credential."""
        method, body = ("DELETE", None) if urn is None else ("PUT", {"urn": urn})
        return self._call(replies.AppSummary, method, f"/v1/apps/{segment(name)}/credential", body)

    def tools(self, words: str = "", limit: int = 20) -> replies.ToolList:
        return cast(replies.ToolList, self.connection.call("GET", "/v1/tools", query={"q": words, "limit": limit}))

    def _dry_run(self, method: str, path: str, body: Fields | None = None) -> replies.Impact:
        return cast(replies.Impact, self.connection.call(method, path, body, query={"dryRun": "true"}))


def _app_body(url: str, shared: str | None, read_only: Sequence[str], oauth_client: Fields | None) -> Fields:
    return {"url": url, "sharedCredential": shared, "readOnlyTools": read_only, "oauthClient": oauth_client}


def _policy_path(layer: Layer, name: str | None) -> str:
    if (layer == "org") != (name is None):
        raise ValueError("A user's or an app's policy needs its name, and the organisation's has none.")
    return f"/v1/policies/{layer}" + ("" if name is None else f"/{segment(name)}")
