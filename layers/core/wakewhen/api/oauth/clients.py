"""OAuth clients as the SDK sees them, and the rules for their metadata."""

from urllib.parse import urlsplit

from mcp.shared.auth import InvalidRedirectUriError, OAuthClientInformationFull
from pydantic import AnyUrl, ValidationError

from wakewhen.accounts.records import ClientApp
from wakewhen.accounts.sign_in.clients import has_document, redirect_problem
from wakewhen.model.errors import Refusal

NAME_CHARS = 80


class KnownClient(OAuthClientInformationFull):
    token_endpoint_auth_methods_supported: list[str] = []  # noqa: RUF012 - pydantic copies it

    @classmethod
    def read(cls, client_id: str, metadata: bytes) -> "KnownClient":
        try:
            client = cls.model_validate_json(metadata)
        except ValidationError:
            raise _bad_document("is not valid client metadata") from None
        if not has_document(client_id):
            return client
        if client.client_id != client_id:
            raise _bad_document("must give its own address as client_id")
        if "none" not in (client.token_endpoint_auth_method or "none", *client.token_endpoint_auth_methods_supported):
            raise _bad_document("must allow the token_endpoint_auth_method none")
        return client.model_copy(update={"token_endpoint_auth_method": "none", "client_secret": None})

    def as_client_app(self) -> ClientApp:
        name = "".join(char for char in (self.client_name or "")[:NAME_CHARS] if char.isprintable()).strip()
        host = urlsplit(self.client_id).hostname if has_document(self.client_id) else None
        return ClientApp(self.client_id, name or "Unnamed client", host)

    def validate_scope(self, requested_scope: str | None) -> list[str] | None:
        """Accept any scope. Scopes grant nothing here: policies say what a client may do."""
        return requested_scope.split() if requested_scope else None

    def validate_redirect_uri(self, redirect_uri: AnyUrl | None) -> AnyUrl:
        """Check it as the SDK does, but allow any port on loopback, as RFC 8252 requires for desktop apps."""
        registered = {_without_port(each) for each in self.redirect_uris or () if each.scheme == "http"}
        if redirect_uri is None or _without_port(redirect_uri) not in registered:
            redirect_uri = super().validate_redirect_uri(redirect_uri)
        if problem := redirect_problem(str(redirect_uri)):
            raise InvalidRedirectUriError(problem)
        return redirect_uri


def _without_port(uri: AnyUrl) -> tuple[str | None, ...]:
    return uri.scheme, uri.host, uri.path, uri.query


def _bad_document(problem: str) -> Refusal:
    return Refusal("invalid_request", f"The client's metadata document {problem}.")
