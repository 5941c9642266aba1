"""PDFs, and other replies that are not text."""

import gzip
import random
import zlib

import pytest

from tests.conditions.watching import HTML, Watching, after, reading_of
from wakewhen.model.errors import CheckFailed

CHANGED = {"type": "content_changed"}
GONE = {"type": "text_contains", "value": "Pool closed", "negated": True}
PDF = "application/pdf"


def pdf(*pages, producer="one"):
    """A PDF with these lines on each page, compressed."""
    kids = " ".join(f"{4 + 2 * index} 0 R" for index in range(len(pages)))
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>".encode(),
        b"<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ]
    for lines in pages:
        data = zlib.compress(f"BT /F 12 Tf 14 TL 50 700 Td {' '.join(f'({line}) Tj T*' for line in lines)} ET".encode())
        page = b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Resources<</Font<</F 3 0 R>>>>/Contents %d 0 R>>"
        objects += [
            page % (len(objects) + 2),
            b"<</Filter/FlateDecode/Length %d>>stream\n%s\nendstream" % (len(data), data),
        ]
    body, table = f"%PDF-1.4\n%{producer}\n".encode(), b"0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(body)
        body += b"%d 0 obj\n%s\nendobj\n" % (number, content)
    size = len(objects) + 1
    return body + b"xref\n0 %d\n%strailer<</Size %d/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF" % (
        size,
        table,
        size,
        len(body),
    )


@pytest.mark.parametrize("media_type", [PDF, "application/octet-stream", HTML])
def test_a_pdf_is_read_whatever_it_is_served_as(media_type):
    pages = pdf(["Notice"], ["Pool", "closed today"]), pdf(["Pool open"])
    assert [reading_of(GONE, page, media_type).holds for page in pages] == [False, True]


def test_a_new_export_of_the_same_words_is_no_change():
    first = pdf(["The swimming pool opens", "at seven.", "Page 1 of 1"])
    second = pdf(["The swim-", "ming pool", "1"], ["opens at seven.", "2"], producer="two")
    assert after(CHANGED, first, second, media_type=PDF).holds is False


def test_a_change_in_a_pdf_gives_its_lines():
    reading = after(CHANGED, pdf(["Fees", "Adults 4"]), pdf(["Fees", "Adults 5"]), media_type=PDF)
    assert reading.details == {"added": ["Adults 5"], "removed": ["Adults 4"]}


def test_a_pdf_is_read_in_the_sandbox(world):
    world.show(pdf(["Pool closed"]), type=PDF)
    watch = world.watch({"type": "text_contains", "value": "pool open"})
    assert watch.sees(pdf(["Pool open"]), type=PDF)[0]["excerpt"] == "Pool open"


FILE = random.Random(1).randbytes(3000)


@pytest.mark.parametrize(
    ("condition", "body", "media_type", "cause"),
    [
        (GONE, pdf([]), PDF, "scan"),
        (CHANGED, pdf([]), PDF, "scan"),
        (GONE, pdf(["Pool closed"])[:60], PDF, "damaged"),
        ({"type": "selector_exists", "selector": "p", "negated": True}, pdf(["a"]), PDF, "no elements"),
        (GONE, b"PK\3\4word/document.xml", "", "not text"),
        (GONE, FILE, "text/plain", "not text"),
        (CHANGED, gzip.compress(b"<p>Pool closed"), HTML, "compressed"),
    ],
    ids=range(7),
)
def test_what_cannot_be_read_says_why(condition, body, media_type, cause):
    with pytest.raises(CheckFailed, match=cause) as failed:
        reading_of(condition, body, media_type)
    assert failed.value.failure.code == "unreadable"


def test_any_file_can_be_watched_for_change():
    watch = Watching(CHANGED)
    assert [watch.check(body, "image/png").holds for body in (FILE, FILE, FILE + b"\xff")] == [False, False, True]


@pytest.mark.parametrize("body", [b"\x1b[31mPool closed\x1b[0m\0\n", "Pool closed".encode("utf-16")])
def test_text_with_some_control_bytes_is_still_text(body):
    assert reading_of(GONE, body, "text/plain").holds is False
