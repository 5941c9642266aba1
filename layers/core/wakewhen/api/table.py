"""The methods that the keyed routes use."""

from types import SimpleNamespace

ROUTES = [SimpleNamespace(method=method) for method in ("GET", "POST", "PUT", "PATCH", "DELETE")]
