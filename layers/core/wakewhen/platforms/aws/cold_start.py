"""Keeps the garbage collector out of a function's cold start."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

from wakewhen.model.collector import collect_rarely


@contextmanager
def cold_start() -> Iterator[None]:
    """Import and wire inside this. Both make many lasting objects, and collecting them costs up to a fifth more."""
    gc.disable()
    try:
        yield
    finally:
        collect_rarely()
