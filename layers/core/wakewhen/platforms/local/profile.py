"""Saved addresses and keys, by which the command finds a service without being told."""

import json
from pathlib import Path
from typing import Literal, NamedTuple

from wakewhen.platforms.local.folder import write_private

FORMAT = 1
DEFAULT_PORT = 8787

Which = Literal["local", "remote"]
"""`serve` keeps the local profile, and leaves alone a remote one that the user has chosen."""


class Profile(NamedTuple):
    url: str | None = None
    key: str | None = None


def load_profile(folder: Path, which: Which) -> Profile:
    path = folder / f"{which}.json"
    try:
        saved = json.loads(path.read_bytes())
        if saved["format"] > FORMAT:
            raise ValueError("a newer wakewhen wrote it")
        return Profile(saved["url"], saved["key"])
    except FileNotFoundError:
        return Profile()
    except (ValueError, LookupError, TypeError) as error:
        raise ValueError(f"{path} cannot be read ({error}). Repair it or remove it.") from None


def save_profile(folder: Path, which: Which, profile: Profile) -> None:
    write_private(folder / f"{which}.json", json.dumps({"format": FORMAT, **profile._asdict()}).encode())
