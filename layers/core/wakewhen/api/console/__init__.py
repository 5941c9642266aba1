"""The console's files. It is a client of the public API, with no rights of its own."""

from functools import lru_cache
from importlib.resources import files

from wakewhen.model.errors import Refusal

PAGE = "index.html"
MEDIA_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    # With no policy to make trusted markup, the browser itself refuses to turn any string into elements.
    "require-trusted-types-for 'script'; trusted-types 'none'",
}


@lru_cache
def asset(name: str) -> tuple[str, str]:
    """A file's media type and text."""
    media_type = MEDIA_TYPES.get(name.rpartition(".")[2])
    for file in files(__name__).iterdir():
        if media_type and file.name == name:
            return f"{media_type}; charset=utf-8", file.read_text(encoding="utf-8")
    raise Refusal("not_found", "The console has no such file.")


def headers(name: str) -> dict[str, str]:
    return HEADERS
