"""Each minute: expiry, undelivered events and lost schedules."""

from wakewhen.aws import meter
from wakewhen.aws.wiring import Wiring
from wakewhen.service.sweep import Sweeping

wiring = Wiring()
sweeping = Sweeping(wiring.watches, wiring.dispatching())


def handler(event: object, context: object) -> None:
    sweeping.sweep()
    meter.record({"Sweeps": 1})
