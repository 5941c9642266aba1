"""Long polls and streams."""

from wakewhen.api.waiting import WaitApp
from wakewhen.platforms.aws.gateway.proxy import Bridge
from wakewhen.platforms.aws.wiring import Wiring

wiring = Wiring()
handler = Bridge(WaitApp(wiring.waiting(), wiring.settings, wiring.longest_wait, wiring.longest_stream))
