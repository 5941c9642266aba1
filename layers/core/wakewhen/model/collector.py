"""How the garbage collector runs in every long-lived process."""

import gc


def collect_rarely() -> None:
    """Call it once a process has started. What exists by then lasts, and later work makes little cyclic garbage."""
    gc.freeze()
    gc.set_threshold(50_000)
    gc.enable()
