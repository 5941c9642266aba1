"""Takes the file system and the network away from a process, where the kernel has Landlock."""

import os
from collections.abc import Iterable

from landlockpy import AccessFS, LandlockError, Ruleset, Scope

SYSTEM_LIBRARIES = ("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/etc/ld.so.cache")
_USE_FILE = AccessFS.READ_FILE | AccessFS.WRITE_FILE | AccessFS.TRUNCATE
_USE_FOLDER = ~(AccessFS.EXECUTE | AccessFS.MAKE_CHAR | AccessFS.MAKE_BLOCK)


def confine(readable: Iterable[str] = (), writable: Iterable[str] = ()) -> None:
    """Let this thread, and all that it starts, only read and run what is under `readable`, and use `writable`.

    It can no longer open another file, dial out, or signal or inspect a process outside. What is open stays open.
    An older kernel enforces as much of this as it can, and one without Landlock nothing.
    """
    try:
        ruleset = Ruleset(scoped=Scope.ABSTRACT_UNIX_SOCKET | Scope.SIGNAL)
    except LandlockError:
        return
    with ruleset:
        for path in filter(os.path.exists, readable):
            listing = AccessFS.READ_DIR if os.path.isdir(path) else AccessFS.NONE
            ruleset.allow_path(path, AccessFS.READ_FILE | AccessFS.EXECUTE | listing)
        for path in filter(os.path.exists, writable):
            ruleset.allow_path(path, _USE_FOLDER if os.path.isdir(path) else _USE_FILE)
        ruleset.restrict()
