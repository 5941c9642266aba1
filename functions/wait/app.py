"""Long polls and streams."""

from wakewhen.api.waiting import WaitApp
from wakewhen.aws.proxy import Bridge
from wakewhen.aws.wiring import Wiring

wiring = Wiring()
handler = Bridge(WaitApp(wiring.waiting(), wiring.settings, wiring.longest_wait, wiring.longest_stream))
