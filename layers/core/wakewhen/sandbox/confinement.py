"""Takes the file system and the network away from a process, where the kernel has Landlock."""

import os
from collections.abc import Iterable

from landlockpy import AccessFS, AccessNet, LandlockError, Ruleset, Scope

SYSTEM_LIBRARIES = ("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/etc/ld.so.cache")


def confine(readable: Iterable[str] = (), listen_port: int | None = None) -> None:
    """Let this thread, and all that it starts, only read and run what is under `readable`, and listen on one port.

    It can no longer write a file, dial out, or signal or inspect a process outside. What is already open stays open.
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
        if listen_port is not None:
            ruleset.allow_port(listen_port, AccessNet.BIND_TCP)
        ruleset.restrict()
