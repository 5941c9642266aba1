"""The browser that the operator has chosen with WAKEWHEN_BROWSER. Its code is loaded at the first render."""

import os
from importlib.util import find_spec
from time import monotonic

from wakewhen.model.errors import Refusal
from wakewhen.net.browser.ports import Answer, Browser, Snapshot
from wakewhen.schedules.fairness import FairSemaphore, current_requester

RENDERS = 4
RENDERS_PER_USER = 2
LONGEST_WAIT_SECONDS = 10


def browser_for(setting: str) -> Browser | None:
    """By default it is Lightpanda, if that is installed."""
    if not setting and (package := find_spec("lightpanda")) and package.origin:
        setting = os.path.join(os.path.dirname(package.origin), "lightpanda")
    return None if setting in ("", "off") else CdpBrowser(setting)


class CdpBrowser:
    """Each render has a process of its own, or on a remote browser, a profile of its own."""

    def __init__(self, program_or_endpoint: str) -> None:
        self._name = program_or_endpoint
        self._places = FairSemaphore(RENDERS, RENDERS_PER_USER)

    def render(self, url: str, answer: Answer, seconds: float) -> Snapshot:
        from wakewhen.net.browser.tab import render

        if not self._places.acquire(None if current_requester().can_wait else LONGEST_WAIT_SECONDS):
            raise Refusal("unavailable", "Too many pages are being rendered. Try again shortly.")
        try:
            return render(self._name, url, answer, monotonic() + seconds)
        finally:
            self._places.release()
