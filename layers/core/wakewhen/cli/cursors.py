"""Remembered cursors: a file for each watch and name. It is known by the watch's ref, so no secret is stored."""

import fcntl
import re
from collections.abc import Iterable
from contextlib import ExitStack
from typing import Self

from wakewhen.platforms.local.folder import data_folder, write_private


class Cursors:
    """A context manager, inside which no other wait can use the same ones. With no name, nothing is remembered."""

    def __init__(self, name: str | None, refs: Iterable[str]) -> None:
        if name and not re.fullmatch(r"[\w-]{1,64}", name):
            raise ValueError("A cursor's name is up to 64 letters, digits, - and _.")
        self._paths = {ref: data_folder() / "cursors" / f"{ref}.{name}.seq" for ref in refs if name}

    def __enter__(self) -> Self:
        with ExitStack() as locks:
            for ref, path in self._paths.items():
                for folder in (path.parent.parent, path.parent):
                    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                try:
                    fcntl.flock(locks.enter_context(path.with_suffix(".lock").open("w")), fcntl.LOCK_EX | fcntl.LOCK_NB)
                except BlockingIOError:
                    raise ValueError(
                        f"Another wait is handling the events of {ref}. To have them too, give --cursor another name."
                    ) from None
            self._locks = locks.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._locks.close()

    def load(self) -> dict[str, int]:
        found = {ref: path.read_bytes().strip() for ref, path in self._paths.items() if path.exists()}
        for ref, digits in found.items():
            if not digits.isdigit():
                raise ValueError(f"{self._paths[ref]} holds no cursor. Say where to go on from with --after.")
        return {ref: int(digits) for ref, digits in found.items()}

    def save(self, ref: str, seq: int) -> None:
        if ref in self._paths:
            write_private(self._paths[ref], b"%d\n" % seq)
