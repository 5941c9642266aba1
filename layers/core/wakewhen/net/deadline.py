"""The one time limit that every step of a request shares."""

from time import monotonic

from wakewhen.model.errors import CheckFailed


class Deadline:
    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._end = monotonic() + seconds

    def left(self) -> float:
        """The seconds that remain. Raises `timeout` if there are none."""
        left = self._end - monotonic()
        if left <= 0:
            raise self.missed()
        return left

    def extend(self, seconds: float) -> None:
        self._end += seconds

    def within(self, seconds: float) -> "Deadline":
        """Return a deadline for an optional step: at most `seconds`, and at most a quarter of what remains."""
        return Deadline(min(seconds, (self._end - monotonic()) / 4))

    def missed(self, what: str = "No complete reply came") -> CheckFailed:
        return CheckFailed("timeout", f"{what} within {self._seconds:.3g} s. The server is slow or down.")
