"""The hosts and ports that `wakewhen allow` has permitted: a file in the data folder, which no request can change."""

from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from wakewhen.net.addresses import host_and_port, is_host
from wakewhen.platforms.local.folder import write_private
from wakewhen.rules.prefix import PORTS


class AllowList:
    def __init__(self, folder: Path) -> None:
        self._path = folder / "allowed-hosts"

    def read(self) -> list[str]:
        """Read the file anew, so that a change holds at once. It is only asked about hosts that are not public."""
        try:
            return self._path.read_text().split()
        except FileNotFoundError:
            return []

    def add(self, entry: str) -> None:
        self._write({*self.read(), entry})

    def remove(self, entry: str) -> None:
        if entry not in (entries := set(self.read())):
            raise ValueError(f"{entry} is not on the list. `wakewhen allow` shows what is.")
        self._write(entries - {entry})

    def _write(self, entries: set[str]) -> None:
        write_private(self._path, "".join(f"{entry}\n" for entry in sorted(entries)).encode())


def parse_entry(text: str) -> str:
    """Turn HOST:PORT, or an http or https URL, into an entry. Raises ValueError."""
    with suppress(ValueError):
        is_url = "://" in text
        parts = urlsplit(text if is_url else f"//{text}")
        port = PORTS.get(parts.scheme) if parts.port is None else parts.port
        plain = parts.scheme in PORTS if is_url else parts.netloc == text
        if plain and port and "@" not in parts.netloc and is_host(host := parts.hostname or ""):
            return host_and_port(host, port)
    raise ValueError(f"{text!r} is not one host and port. Write it like localhost:3000, 10.0.0.5:8080 or [::1]:3000.")
