"""The pages that are watched, each with a place in its body where the site writes what varies."""

import json
import random
import re
from functools import partial
from pathlib import Path
from typing import NamedTuple

import click

SELECTOR = "p#bench-stock"
SYLLABLES = ["ka", "lo", "mi", "ren", "sto", "tu", "va", "zé", "an", "ost", "el", "ri"]
_STRUCTURED_DATA = re.compile(
    rb"ld\+json|item(?:scope|prop)|\btypeof=|(?:og|product):(?:price|sale_price|availability)"
)


class Page(NamedTuple):
    before: bytes
    after: bytes

    @classmethod
    def of(cls, html: bytes) -> "Page":
        end = html.lower().rfind(b"</body>")
        return cls(html[:end], html[end:]) if end >= 0 else cls(html, b"")

    @property
    def size(self) -> int:
        return len(self.before) + len(self.after)

    def render(self, stock: int, comment: int) -> bytes:
        return b'%b<p id="bench-stock">%d in stock</p><!-- %d -->%b' % (self.before, stock, comment, self.after)


def read_folder(folder: Path) -> list[Page]:
    pages = [Page.of(path.read_bytes()) for path in sorted(folder.rglob("*.htm*"))]
    if not pages:
        raise click.ClickException(f"There are no .html files in {folder}.")
    return pages


def without_structured_data(page: Page) -> Page:
    """The same page, with its JSON-LD, microdata, RDFa and Open Graph prices under names that mean nothing."""
    return Page(*(_STRUCTURED_DATA.sub(lambda name: name[0][:2] + b"x" + name[0][2:], part) for part in page))


def generated(count: int) -> list[Page]:
    """Like real pages, they differ widely in size, and about half of their bytes are scripts and styles."""
    chance = random.Random(1)
    return [Page.of(_article(chance, round(12 * 1.18**n)).encode()) for n in range(count)]


def words(chance: random.Random, count: int) -> str:
    return " ".join("".join(chance.choices(SYLLABLES, k=chance.randint(1, 3))) for _ in range(count))


def _article(chance: random.Random, sections: int) -> str:
    """A product's name, price and button, and then sections of text."""
    text = partial(words, chance)

    def link() -> str:
        return f'<a class="link link--plain" href="/{text(4).replace(" ", "/")}" data-track="{text(3)}">{text(2)}</a>'

    def section(number: int) -> str:
        return f"""
        <section class="story story--{number} layout-wide" aria-label="{text(5)}">
          <div class="story__head"><h2>{text(6)}</h2><img src="/img/{number}.jpg" alt="{text(8)}"></div>
          <p>{text(30)} <em>{text(3)}</em> {link()} {text(15)}.</p>
          <ul class="related"><li>{link()}</li><li>{link()}</li></ul>
        </section>"""

    styles = "".join(f".story--{n} .story__head {{ margin: {n}px auto; color: #{n:06x} }}\n" for n in range(sections))
    data = json.dumps([{"id": n, "title": text(8), "body": text(240)} for n in range(sections)])
    return f"""<!doctype html><html lang="en"><head><meta charset="utf-8"><title>{text(5)}</title>
    <style>{styles}</style></head><body><h1>{text(5)}</h1>
    <p class="price">$24.95</p><button>Add to cart</button><main>{"".join(map(section, range(sections)))}</main>
    <script>window.preloaded = {data}</script></body></html>"""
