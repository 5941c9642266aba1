"""Keeps the garbage collector out of a function's cold start."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def cold_start() -> Iterator[None]:
    """Import and wire inside this. Both make many lasting objects, and collecting them costs up to a fifth more."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.set_threshold(50_000)
        gc.enable()
