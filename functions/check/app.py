"""Scheduled checks, first checks and previews."""

from wakewhen.aws.check_handler import CheckHandler
from wakewhen.aws.wiring import Wiring

wiring = Wiring()
handler = CheckHandler(wiring.checking(), wiring.ticks(), wiring.watches.clock)
