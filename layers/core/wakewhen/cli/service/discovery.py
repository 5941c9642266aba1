"""Checks that an MCP client can find a service's OAuth endpoints."""

from urllib.parse import urlsplit

from wakewhen.client.connection import Connection, Unreachable
from wakewhen.model.errors import Refusal

REMEDY = (
    "Serve it at the root of an https host (on AWS, a custom domain with no base path), and set its public URL to "
    "that. Keys work regardless."
)


def discovery_problem(url: str) -> str | None:
    """Why OAuth clients cannot sign in to the service at `url`, with the remedy. None if they can."""
    if path := urlsplit(url).path.strip("/"):
        return f"OAuth clients look for /.well-known/ at the host's root, but the service is under /{path}. {REMEDY}"
    connection = Connection(url, key="")
    try:
        resource = connection.call("GET", "/.well-known/oauth-protected-resource/mcp", keyed=False)
        server = connection.call("GET", "/.well-known/oauth-authorization-server", keyed=False)
    except (Refusal, Unreachable):
        return f"The OAuth metadata under {url}/.well-known/ cannot be read. {REMEDY}"
    finally:
        connection.close()
    if resource.get("resource") != f"{url}/mcp" or server.get("issuer") != url:
        return f"The service calls itself {server.get('issuer')}, so OAuth clients will refuse it at {url}. {REMEDY}"
    return None
