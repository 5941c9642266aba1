"""Each minute: expiry, undelivered events and lost schedules."""

from wakewhen.events.sweep import Sweeper
from wakewhen.platforms.aws.wiring import Wiring

wiring = Wiring()
sweeper = Sweeper(wiring.store, wiring.clock, wiring.watches, wiring.dispatcher())


def handler(event: object, context: object) -> None:
    sweeper.sweep()
