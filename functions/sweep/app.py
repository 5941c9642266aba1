"""Each minute, ends expired watches, dispatches events that were missed and restores lost schedules."""

from wakewhen.platforms.aws.cold_start import cold_start

with cold_start():
    from wakewhen.events.sweep import Sweeper
    from wakewhen.platforms.aws.wiring import Wiring

    wiring = Wiring()
    sweeper = Sweeper(wiring.store, wiring.clock, wiring.watches, wiring.dispatcher())


def handler(event: object, context: object) -> None:
    sweeper.sweep()
