"""Serves the console's files. The console is a client of the public API, with no rights of its own."""

import hashlib
from functools import cache
from pathlib import Path

from wakewhen.api.console.bundle import join_modules
from wakewhen.model.errors import Refusal

PAGE = "index.html"
SOURCES = Path(__file__).parent
STYLES = ("base", "controls", "layout", "watches", "form")
"""In order: a later one overrides an earlier one."""
MEDIA_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}
CONTENT_SECURITY_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    # With no Trusted Types policy allowed, the browser refuses to turn any string into elements.
    "require-trusted-types-for 'script'; trusted-types 'none'"
)


def asset(name: str) -> tuple[str, str]:
    """Return a file's media type and text."""
    if name not in _files():
        raise Refusal("not_found", "The console has no such file. Reload the page.")
    return f"{MEDIA_TYPES[name.rpartition('.')[2]]}; charset=utf-8", _files()[name]


def headers(name: str) -> dict[str, str]:
    caching = "no-store" if name == PAGE else "public, max-age=31536000, immutable"
    return {"Content-Security-Policy": CONTENT_SECURITY_POLICY, "Cache-Control": caching}


@cache
def _files() -> dict[str, str]:
    """The page, and the three files that it loads. Their names hold a hash of their text, so they can be cached."""
    page, files = _read(PAGE), {}
    for stem, extension, text in (
        ("main", "js", join_modules("main.js", _read)),
        ("styles", "css", "\n".join(_read(f"styles/{name}.css") for name in STYLES)),
        ("icon", "svg", _read("icon.svg")),
    ):
        name = f"{stem}-{hashlib.sha256(text.encode()).hexdigest()[:12]}.{extension}"
        page = page.replace(f"console/{stem}.{extension}", f"console/{name}")
        files[name] = text
    return {PAGE: page, **files}


def _read(name: str) -> str:
    return (SOURCES / name).read_text("utf-8")
