"""The interface of the timer."""

from typing import Protocol

from wakewhen.schedules.timetable import Timetable


class Timer(Protocol):
    """Calls the check use case with a watch's ref and a slot's time: at least once, up to a minute late."""

    def set(self, ref: str, timetable: Timetable, due: float) -> None:
        """Tick the slot at `due`, at once if that is past, and those still to come after it. Repeating it is safe."""

    def once(self, ref: str, time: float) -> None:
        """Tick once more, with exactly this time, which is at most three minutes away."""

    def clear(self, ref: str) -> None: ...
