"""The fenced examples of the README and the docs."""

import json
import re
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[2]


class Example(NamedTuple):
    heading: str
    kind: str
    text: str

    def on(self, site):
        """With the site in place of every outside host: https://shop.example/lamp becomes its /shop.example/lamp."""
        return re.sub(r"https://(?=[\w.]*example\b|github\.com)", site.url("/"), self.text)


def examples(page, kind=None):
    found, heading = [], ""
    for match in re.finditer(r"^#+ ([^\n]*)|^```([^\n]*)\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S):
        heading = match[1] or heading
        if match[1] is None and kind in (None, match[2]):
            found.append(Example(heading, match[2], match[3]))
    return found


def recipe(site, heading):
    """The request of the cookbook's recipe whose heading has these words."""
    (example,) = [each for each in examples("docs/cookbook.md") if heading in each.heading]
    return json.loads(example.on(site))
