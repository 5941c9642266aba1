"""The feed, JSON list, PDF and table that are watched. Each is rendered like a page, from what varies in it."""

import json
import random
import zlib
from functools import cache
from html import escape

from benchmarks.pages import words

FEED_ENTRIES = 500
JSON_ITEMS = 1750
"""They make 1 MB."""
PDF_PAGES = 50
_LINES_ON_A_PAGE = 48


@cache
def _text(number: int, count: int) -> str:
    return words(random.Random(number), count)


@cache
def _entry(number: int) -> str:
    link = f"https://example.com/news/{number}-in-stock"
    description = escape(f'<p>{_text(number, 60)}</p><p><a href="{link}">Read on</a></p>')
    return f"""
    <item>
      <title>{_text(-number, 8)}</title>
      <link>{link}</link>
      <guid isPermaLink="false">news-{number * 7919}</guid>
      <pubDate>Mon, 04 Jan 2027 10:{number % 60:02}:00 GMT</pubDate>
      <category>{_text(number % 9, 1)}</category>
      <description>{description}</description>
    </item>"""


def feed(stock: int, comment: int, size: int = FEED_ENTRIES) -> bytes:
    """RSS. Each new `stock` adds an entry and drops the oldest."""
    entries = "".join(map(_entry, range(stock + size, stock, -1)))
    return f"""<?xml version="1.0" encoding="UTF-8"?><rss version="2.0"><channel><title>News</title>
    <link>https://example.com/</link><generator>Build {comment}</generator>{entries}</channel></rss>""".encode()


@cache
def _item(number: int) -> str:
    return json.dumps(
        {
            "id": f"{number}-in-stock",
            "title": _text(-number, 8),
            "url": f"https://example.com/items/{number}",
            "created_at": f"2027-01-04T10:{number % 60:02}:00Z",
            "price": number % 97 + 0.95,
            "seller": {"id": number % 31, "name": _text(number % 31, 2)},
            "labels": _text(number % 9, 3).split(),
            "body": _text(number, 46),
        }
    )


def json_list(stock: int, comment: int, size: int = JSON_ITEMS) -> bytes:
    listed = ", ".join(map(_item, range(stock + size, stock, -1)))
    return f'{{"request": {comment}, "items": [{listed}]}}'.encode()


@cache
def _pdf_page(number: int, last_line: str) -> bytes:
    lines = [*(_text(number * _LINES_ON_A_PAGE + n, 15) for n in range(_LINES_ON_A_PAGE)), last_line]
    drawn = "BT /F1 10 Tf 14 TL 60 780 Td " + " ".join(f"({line}) '" for line in lines) + " ET"
    stream = zlib.compress(drawn.encode("cp1252"))
    return b"<</Length %d /Filter /FlateDecode>>\nstream\n%b\nendstream" % (len(stream), stream)


def pdf(stock: int, comment: int, size: int = PDF_PAGES) -> bytes:
    """Full pages of text. `stock` is on the last of them, and `comment` in the file's properties."""
    kids = b" ".join(b"%d 0 R" % (5 + 2 * n) for n in range(size))
    objects = [
        b"<</Type /Catalog /Pages 2 0 R>>",
        b"<</Type /Pages /Count %d /Kids [%b] /MediaBox [0 0 595 842]>>" % (size, kids),
        b"<</Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding>>",
        b"<</Producer (Build %d)>>" % comment,
    ]
    for n in range(size):
        page = b"<</Type /Page /Parent 2 0 R /Resources <</Font <</F1 3 0 R>>>> /Contents %d 0 R>>" % (6 + 2 * n)
        objects += [page, _pdf_page(n, f"{stock} in stock" if n == size - 1 else "")]
    body, table = bytearray(b"%PDF-1.4\n"), b"xref\n0 %d\n0000000000 65535 f \n" % (len(objects) + 1)
    for number, source in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(body)
        body += b"%d 0 obj\n%b\nendobj\n" % (number, source)
    trailer = b"trailer\n<</Size %d /Root 1 0 R /Info 4 0 R>>\nstartxref\n%d\n%%%%EOF\n" % (len(objects) + 1, len(body))
    return bytes(body + table + trailer)


def table(stock: int, comment: int, size: int) -> bytes:
    """A page with a menu, and a table of this many rows."""
    rows = "".join(
        f'<tr class="row"><td><a href="/items/{n}">{_text(-n, 8)}</a></td><td>{_text(n, 12)}</td><td>${n}.95</td></tr>'
        for n in range(stock + 1, stock + size + 1)
    )
    return f"""<!doctype html><title>Stock</title><style>.closed {{ display: none }}</style>
    <nav><a href="/">Home</a></nav><main><h1>Stock</h1><table>{rows}</table></main><!-- {comment} -->""".encode()
