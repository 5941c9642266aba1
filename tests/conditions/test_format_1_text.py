"""Baselines of text that were stored in format 1, which kept the whole page and read it by other rules."""

import pytest

from tests.conditions.watching import Watching, page_of, spec_of
from tests.content.test_pdf import PDF, pdf
from wakewhen.conditions.changes import snapshots
from wakewhen.conditions.document import Document
from wakewhen.conditions.readings import FORMAT_1_MARK
from wakewhen.model.values import digest

PAGE = "<nav>{}</nav><main><h1>Refunds</h1>{}</main><footer>{}</footer>"
OLD = ["Home", "Plans", "Refunds", "In 30 days", "By post", "Leeds", "© 2026"]
PARTS = {"menu": "<p>Home<p>Plans", "main": "<p>In 30 days<p>By post", "footer": "<p>Leeds<p>© 2026"}


def page(**parts):
    return PAGE.format(*(PARTS | parts).values())


def upgraded(lines):
    watch = Watching({"type": "content_changed"})
    watch.marks = [FORMAT_1_MARK + digest(" ".join(lines).encode()) + "0123456789ab"]
    watch.bodies = [snapshots.pack(snapshots.TEXT, "\n".join(lines).encode())]
    return watch


@pytest.mark.parametrize(
    "parts",
    [
        {},
        {"menu": "<p>Home"},
        {"menu": "<p>Home<p>Prices<p>Jobs"},
        {"menu": "<p>Plans"},
        {"footer": "<p>York<p>© 2027"},
    ],
)
def test_noise_does_not_fire_and_the_next_change_does(parts):
    watch = upgraded(OLD)
    assert watch.check(page(**parts)).holds is False
    assert watch.check(page(main="<p>In 30 days")).details == {"added": [], "removed": ["By post"]}


@pytest.mark.parametrize(
    ("parts", "added", "removed"),
    [
        ({"main": "<p>In 14 days<p>By post", "menu": "<p>Start<p>Plans"}, ["In 14 days"], ["In 30 days"]),
        ({"main": "<p>In 30 days"}, [], ["By post"]),
        ({"main": "<p>In 30 days", "footer": "<p>York<p>© 2026"}, [], ["By post", "Leeds"]),
    ],
)
def test_a_change_made_during_the_upgrade_fires(parts, added, removed):
    assert upgraded(OLD).check(page(**parts)).details == {"added": added, "removed": removed}


def test_text_that_is_now_hidden_or_now_seen_is_no_change():
    html = "<style>.a{display:none}</style><p>Lamp<p class=a>Sold out<p><template shadowrootmode=open>3 left</template>"
    watch = upgraded(["Lamp", "Sold out"])
    assert [watch.check(each).holds for each in (html, html, html.replace("3", "2"))] == [False, False, True]


def test_a_pdf_that_was_read_as_bytes_is_no_change():
    body = pdf(["Adults 4"])
    document = Document(page_of(body, PDF), spec_of(), format_1=True)
    watch = upgraded(document.lines(document.raw_text))
    assert [watch.check(each, PDF).holds for each in (body, pdf(["Adults 5"]))] == [False, True]
