"""The console's files as they are served. These need no browser."""

import re
from importlib.resources import files

from wakewhen.api import console

SOURCES = {file.name: file.read_text("utf-8") for file in files(console).iterdir() if not file.name.startswith("__")}


def test_every_file_is_served_under_a_policy_with_nothing_unsafe(world):
    for name, text in SOURCES.items():
        reply = world.call("GET", "/console" if name == console.PAGE else f"/console/{name}", key=None)
        assert reply.text == text
        directives = dict(each.split(" ", 1) for each in reply.headers["Content-Security-Policy"].split("; "))
        assert directives["default-src"] == "'none'"
        assert set(directives.values()) == {"'none'", "'self'", "'script'"}


def test_nothing_but_its_own_files_is_served(world):
    for name in ("__init__.py", "absent.js", "..%2Froutes.py"):
        world.refused(404, "GET", f"/console/{name}", key=None)


def test_the_page_preloads_just_what_the_list_imports():
    def imported(name):
        return {name}.union(*map(imported, re.findall(r'from "\./([\w-]+\.js)"', SOURCES[name])))

    loaded = re.findall(r'"console/([\w-]+\.js)"', SOURCES[console.PAGE])
    assert set(loaded) == imported("main.js") | imported("list.js")
