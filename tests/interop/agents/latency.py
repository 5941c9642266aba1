"""Measures how soon the real Claude Code calls its model after an event. `make bench-claude` runs it."""

import statistics
import tempfile
import time
from contextlib import closing
from pathlib import Path

from tests.interop.agents.claude import CHEAP, LAMP, Claude
from tests.interop.agents.machine import Machine
from tests.interop.agents.model import ScriptedModel
from tests.site import Site
from wakewhen.cli.claude_code.output import REFILL_SECONDS

SAMPLES = 20


def after_posts(claude, terminal, model):
    channel = claude.start_channel(terminal, "builds")
    for number in range(SAMPLES):
        time.sleep(REFILL_SECONDS)
        posted = time.monotonic()
        channel.post(f"build {number}.")
        yield model.turn_with(f"build {number}.").time - posted


def after_page_changes(claude, terminal, model, site):
    """Time from the request that first gets the changed page, which leaves out the wait for the next check."""
    price, first_served = 500, {}

    def page(exchange):
        shown = price
        first_served.setdefault(shown, time.monotonic())
        exchange.reply(LAMP.format(shown))

    changed = [{"id": "price", "type": "selector_text", "selector": ".price", "op": "changed"}]
    watch = {**CHEAP, "url": site.handle("/lamp", page), "conditions": changed, "firePolicy": "every_change"}
    model.tool_calls.append(claude.tool("web_poll_start", **watch))
    terminal.enter("Watch the lamp")
    model.turn_with("pageUrl")
    for _ in range(SAMPLES):
        time.sleep(REFILL_SECONDS)
        price += 1
        yield model.turn_with(f'→ \\"{price}').time - first_served[price]


def main():
    with tempfile.TemporaryDirectory() as home, Site() as site, closing(Machine(Path(home))) as machine:
        model = ScriptedModel(site)
        claude = Claude(machine, model)
        terminal = claude.open()
        for name, samples in {
            "A post to a channel": after_posts(claude, terminal, model),
            "A page's change, less the interval": after_page_changes(claude, terminal, model, site),
        }.items():
            seconds = list(samples)
            print(f"{name}: median {statistics.median(seconds):.2f} s, longest {max(seconds):.2f} s of {SAMPLES}")


if __name__ == "__main__":
    main()
