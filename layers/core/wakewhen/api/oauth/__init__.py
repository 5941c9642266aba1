"""The OAuth authorization server, by which MCP clients sign in. Importing this file loads no SDK."""

_PATHS = ("/authorize", "/token", "/register", "/revoke")


def serves(path: str) -> bool:
    return path in _PATHS or path.startswith(("/.well-known/", "/callback/"))
