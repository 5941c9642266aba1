"""Long polls and streams."""

from functools import partial

from wakewhen.api.waiting import WaitApp
from wakewhen.platforms.aws.gateway.proxy import Bridge
from wakewhen.platforms.aws.gateway.waits import LambdaWaitApp
from wakewhen.platforms.aws.wiring import Wiring

wiring = Wiring()
app = partial(WaitApp, wiring.waiting(), wiring.settings)
handler = Bridge(LambdaWaitApp(app, wiring.capacity, wiring.longest_wait, wiring.longest_stream))
