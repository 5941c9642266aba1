"""Scheduled checks, first checks and previews."""

from wakewhen.platforms.aws.cold_start import cold_start

with cold_start():
    from wakewhen.platforms.aws.checks.handler import CheckHandler
    from wakewhen.platforms.aws.wiring import Wiring

    wiring = Wiring()
    handler = CheckHandler(wiring.checker(), wiring.ticks(), wiring.clock)
