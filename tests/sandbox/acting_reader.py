"""A page worker whose reader does what the page's body names, so that tests can have any fault at will."""

import os
import signal
import time

from wakewhen.conditions.readings import Baseline, Reading, Readings
from wakewhen.model.errors import CheckFailed
from wakewhen.sandbox import page_jobs

kept = []


def spin():
    while True:
        pass


def refuse():
    raise CheckFailed("blocked", "a bot challenge")


ACTS = {
    b"pid": lambda load: os.getpid(),
    b"environment": lambda load: list(os.environ),
    b"load": lambda load: [load(0).decode(), load(0).decode()],
    b"load another": lambda load: load(1),
    b"spin": lambda load: load(0) or spin(),
    b"hang": lambda load: load(0) or time.sleep(60),
    b"grow": lambda load: kept.append(b"x" * (100 << 20)) or os.getpid(),
    b"hoard": lambda load: bytes(1 << 30),
    b"crash": lambda load: os.kill(os.getpid(), signal.SIGSEGV),
    b"slip": lambda load: int("the page's private words"),
    b"unsendable": lambda load: "private \ud800",
    b"refuse": lambda load: refuse(),
}


def read(page, spec, marks, load):
    if page.body == b"no readings":
        return Readings([])
    if page.body == b"long mark":
        return Readings([Reading(True, tracked=Baseline("x" * 33))])
    return Readings([Reading(True, ACTS[page.body.strip()](load))])


def main():
    page_jobs.read = read
    page_jobs.limits.READ_CPU_SECONDS = 0.3
    page_jobs.main()
