"""Where a credential may be sent."""

from wakewhen.model.errors import CheckFailed
from wakewhen.net.addresses import SETTING, AddressRule
from wakewhen.net.ports import Secret
from wakewhen.net.redaction import blank_text
from wakewhen.net.targets import Target
from wakewhen.rules.prefix import covers


def with_credential(
    headers: dict[str, str], secret: Secret | None, target: Target, rule: AddressRule
) -> dict[str, str]:
    """The headers for one hop. `headers` may hold the cookies that the site has set, as "Cookie"."""
    if secret is None:
        return headers
    cookie = headers.get("Cookie")
    if not _may_send(secret, target, rule):
        return {**headers, "Cookie": blank_text(secret, cookie)} if cookie else headers
    name = secret.header.lower()
    others = {other: value for other, value in headers.items() if other.lower() != name}
    return {**others, secret.header: f"{secret.value}; {cookie}" if cookie and name == "cookie" else secret.value}


def _may_send(secret: Secret, target: Target, rule: AddressRule) -> bool:
    private = target.origin.scheme == "https" or rule.exempts(target.origin.host)
    return private and covers(secret.url_prefix, target.url)


def require_sendable(secret: Secret, target: Target, rule: AddressRule) -> None:
    """Fail if the credential cannot be sent to this URL. Without it, a login page could be taken for a change."""
    if not covers(secret.url_prefix, target.url):
        problem = "The credential's urlPrefix does not cover this URL. Use a credential whose prefix does."
    elif not _may_send(secret, target, rule):
        problem = f"A credential is sent only over https, or to a host that the operator names in {SETTING}."
    elif not secret.value.isprintable():
        problem = "The credential holds a line break or a control character. Replace it."
    else:
        return
    raise CheckFailed("credential_unavailable", problem)
