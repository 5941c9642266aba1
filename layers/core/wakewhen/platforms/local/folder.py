"""The data folder, and the small private files in it."""

import os
import tempfile
from pathlib import Path

from platformdirs import user_data_path

DATABASE = "wakewhen.db"


def data_folder() -> Path:
    return Path(os.environ.get("WAKEWHEN_DATA_DIR") or user_data_path("wakewhen", appauthor=False)).expanduser()


def write_private(path: Path, data: bytes) -> None:
    """Write a file atomically, so that only this user can read it."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=path.parent, prefix=f".{path.name}.", delete=False) as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    os.replace(file.name, path)
