"""Virtual time, and tasks that take turns in an order that only the seed decides."""

import heapq
from itertools import count

from greenlet import getcurrent, greenlet


class Crash(BaseException):
    """The task's process has died. Unwinding reaches no port, since each raises this again."""


class Task(greenlet):
    """One request, invocation or client. What it is doing is noted on it, for the ledger to read at a commit."""

    def __init__(self, work, parent, began, **doing):
        super().__init__(work, parent)
        self.began, self.held_up, self.crashed = began, 0.0, False
        self.intent = self.slot_time = self.saw = self.saw_at = self.ran_at = None
        self.__dict__.update(doing)


class Loop:
    def __init__(self, now):
        self.now = now
        self._main = getcurrent()
        self._turns = []
        self._order = count()

    def clock(self):
        return self.now

    def spawn(self, work, delay=0.0, **doing):
        task = Task(work, self._main, **{"began": self.now + delay, **doing})
        heapq.heappush(self._turns, (self.now + delay, next(self._order), task))

    def sleep(self, seconds):
        until = self.now + seconds
        if getcurrent() is self._main or not self._turns or until < self._turns[0][0]:
            self.now = until
        else:
            heapq.heappush(self._turns, (until, next(self._order), getcurrent()))
            self._main.switch()

    def run(self):
        """Until no task is left. The first error of any task ends it."""
        try:
            while self._turns:
                self.now, _, task = heapq.heappop(self._turns)
                task.switch()
        finally:
            for _, _, task in self._turns:
                task.crashed = True
                task.throw()

    def fail(self, error):
        """End the run from inside a port, where a use case might catch the error."""
        getcurrent().crashed = True
        self._main.throw(type(error), error, error.__traceback__)


def finish(coroutine):
    """Its ports block the task, so a coroutine never yields here."""
    try:
        coroutine.send(None)
    except StopIteration as stop:
        return stop.value
    raise AssertionError("a use case waited on something other than a port")
