"""Starts the local service's background threads, and keeps an error from ending them."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from wakewhen.model.errors import Refusal
from wakewhen.storage.items import StoreUnavailable

log = logging.getLogger(__name__)


def spawn(name: str, work: Callable[[], object]) -> threading.Thread:
    """Start a daemon thread: work that is cut off has committed nothing and is done again after a restart."""
    thread = threading.Thread(target=work, name=name, daemon=True)
    thread.start()
    return thread


@contextmanager
def surviving(what: str) -> Iterator[None]:
    """Log a failure and carry on: the next tick or sweep tries again."""
    try:
        yield
    except StoreUnavailable as error:
        log.error("%s could not use the store: %s", what, error)
    except Refusal as refusal:
        log.warning("%s was put off: %s", what, refusal.message)
    except Exception:
        log.exception("%s failed", what)
