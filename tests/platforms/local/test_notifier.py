"""The bell, rung from another thread."""

import asyncio
from contextlib import ExitStack

from wakewhen.model.limits import HOUR
from wakewhen.platforms.local.notifier import LocalNotifier


def test_a_ring_wakes_every_waiter_on_its_watch_and_no_other():
    async def scene():
        notifier = LocalNotifier()
        with ExitStack() as exits:
            listeners = [exits.enter_context(notifier.listen([ref], HOUR, 10)) for ref in ("a", "a", "a", "b")]
            first, second, other = (asyncio.create_task(listeners[n].wait(HOUR)) for n in (0, 1, 3))
            await asyncio.sleep(0)
            await asyncio.to_thread(notifier.notify, "a")
            # The third was not yet asleep when it rang.
            await asyncio.gather(first, second, listeners[2].wait(HOUR))
            assert not other.done()

    asyncio.run(scene())
