"""The pages that are watched, each with a place in its body where the site writes what varies."""

import json
import random
from pathlib import Path
from typing import NamedTuple

import click

SELECTOR = "p#bench-stock"
SYLLABLES = ["ka", "lo", "mi", "ren", "sto", "tu", "va", "zé", "an", "ost", "el", "ri"]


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


def generated(count: int) -> list[Page]:
    """Like real pages, they differ widely in size, and about half of their bytes are scripts and styles."""
    chance = random.Random(1)
    return [Page.of(_article(chance, round(12 * 1.18**n)).encode()) for n in range(count)]


def _article(chance: random.Random, sections: int) -> str:
    def words(count: int) -> str:
        return " ".join("".join(chance.choices(SYLLABLES, k=chance.randint(1, 3))) for _ in range(count))

    def link() -> str:
        return (
            f'<a class="link link--plain" href="/{words(4).replace(" ", "/")}" data-track="{words(3)}">{words(2)}</a>'
        )

    def section(number: int) -> str:
        return f"""
        <section class="story story--{number} layout-wide" aria-label="{words(5)}">
          <div class="story__head"><h2>{words(6)}</h2><img src="/img/{number}.jpg" alt="{words(8)}"></div>
          <p>{words(30)} <em>{words(3)}</em> {link()} {words(15)}.</p>
          <ul class="related"><li>{link()}</li><li>{link()}</li></ul>
        </section>"""

    styles = "".join(f".story--{n} .story__head {{ margin: {n}px auto; color: #{n:06x} }}\n" for n in range(sections))
    data = json.dumps([{"id": n, "title": words(8), "body": words(240)} for n in range(sections)])
    return f"""<!doctype html><html lang="en"><head><meta charset="utf-8"><title>{words(5)}</title>
    <style>{styles}</style></head><body><h1>{words(5)}</h1><main>{"".join(map(section, range(sections)))}</main>
    <script>window.preloaded = {data}</script></body></html>"""
