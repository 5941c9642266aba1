"""The console's files as they are served. These need no browser."""

import re
from typing import get_args

from wakewhen.api import console
from wakewhen.api.console.bundle import join_modules
from wakewhen.model.warnings import WarningCode


def files_of(world):
    page = world.call("GET", "/console", key=None)
    names = set(re.findall(r'"(console/[^"]+)"', page.text))
    return page, [world.call("GET", f"/{name}", key=None) for name in names]


def test_the_page_loads_three_files_that_can_be_cached_for_ever(world):
    page, files = files_of(world)
    assert page.headers["Cache-Control"] == "no-store"
    assert [(file.status_code, "immutable" in file.headers["Cache-Control"]) for file in files] == [(200, True)] * 3


def test_every_file_is_served_under_a_policy_with_nothing_unsafe(world):
    page, files = files_of(world)
    for reply in (page, *files):
        directives = dict(each.split(" ", 1) for each in reply.headers["Content-Security-Policy"].split("; "))
        assert directives["default-src"] == "'none'"
        assert set(directives.values()) == {"'none'", "'self'", "'script'"}


def test_nothing_else_is_served(world):
    for name in ("__init__.py", "main.js", "main-000000000000.js", "..%2Fwire.py"):
        world.refused(404, "GET", f"/console/{name}", key=None)


def test_every_warning_code_is_explained():
    source = (console.SOURCES / "components/health.js").read_text("utf-8")
    assert set(re.findall(r'^  (\w+): "', source, re.MULTILINE)) == set(get_args(WarningCode))


def test_every_module_is_used_and_imports_only_what_is_exported():
    sources = {
        path.relative_to(console.SOURCES).as_posix(): path.read_text("utf-8") for path in console.SOURCES.rglob("*.js")
    }
    script = join_modules("main.js", sources.__getitem__)
    exports = dict(re.findall(r'^modules\["(.+?)"\] = .*?^return \{(.*?)\};', script, re.MULTILINE | re.DOTALL))
    assert set(exports) == set(sources)
    assert not re.search(r"^(import|export)\b", script, re.MULTILINE)
    for names, module in re.findall(r'^const \{([^}]*)\} = modules\["(.+?)"\];', script, re.MULTILINE):
        assert set(re.findall(r"\w+", names)) <= set(re.findall(r"\w+", exports[module])), module
