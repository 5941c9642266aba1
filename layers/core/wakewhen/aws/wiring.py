"""The use cases on AWS's adapters, from the environment that template.yaml gives each function.

Imports are made inside the functions here, so that no cold start pays for another function's libraries.
"""

import os
import time
from typing import TYPE_CHECKING

from wakewhen.aws.clients import client
from wakewhen.aws.dynamo import DynamoStore
from wakewhen.aws.meter import CloudWatchMeter, take_over_logging
from wakewhen.aws.queues import SqsWebhookQueue, TickQueue
from wakewhen.model.settings import Settings
from wakewhen.service.watches import Watches

if TYPE_CHECKING:
    from wakewhen.ports import Bell, Vault
    from wakewhen.service.assembly import Service
    from wakewhen.service.check import Checking
    from wakewhen.service.deliver import Delivering
    from wakewhen.service.dispatch import Dispatching
    from wakewhen.service.wait import Waiting

BUFFERED_SECONDS = 25
"""API Gateway gives up on a buffered reply at 29 s, on a silent stream at 5 minutes, and on any stream at 15."""
SILENT_SECONDS = 290
STREAM_SECONDS = 870


class Wiring:
    def __init__(self) -> None:
        take_over_logging()
        streams = os.environ["RESPONSE_MODE"] == "streaming"
        self.longest_wait = SILENT_SECONDS if streams else BUFFERED_SECONDS
        self.longest_stream = STREAM_SECONDS if streams else BUFFERED_SECONDS
        self.settings = Settings.from_environment(os.environ)
        self.watches = Watches(DynamoStore(client("dynamodb"), os.environ["TABLE_NAME"]), time.time)

    def service(self) -> "Service":
        from wakewhen.aws.examiner import LambdaExaminer
        from wakewhen.net.addresses import AddressRule
        from wakewhen.net.apps import McpApps
        from wakewhen.net.web import RequestsWeb
        from wakewhen.service.assembly import Service

        rule = AddressRule(self.settings.allow_hosts)
        return Service(
            self.watches,
            self.settings,
            examiner=LambdaExaminer(os.environ["CHECK_FUNCTION_ARN"]),
            bell=self._bell(),
            vault=self._vault(),
            web=RequestsWeb(rule),
            apps=McpApps(rule),
            is_allowed_host=rule.exempts,
        )

    def waiting(self) -> "Waiting":
        from wakewhen.service.wait import Waiting

        return Waiting(self.watches, self._bell(), self.settings)

    def checking(self) -> "Checking":
        from wakewhen.net.addresses import AddressRule
        from wakewhen.net.apps import McpApps
        from wakewhen.net.web import RequestsWeb
        from wakewhen.sandbox.pool import Workers
        from wakewhen.service.check import Checking

        rule = AddressRule(self.settings.allow_hosts)
        return Checking(
            self.watches,
            self.settings,
            web=RequestsWeb(rule),
            sandbox=Workers(1),
            apps=McpApps(rule),
            vault=self._vault(),
            meter=CloudWatchMeter(),
        )

    def dispatching(self) -> "Dispatching":
        from wakewhen.aws.bus import EventBridgeBus
        from wakewhen.aws.timer import SchedulerTimer
        from wakewhen.service.dispatch import Dispatching

        timer = SchedulerTimer(
            group=os.environ["SCHEDULE_GROUP"],
            check_arn=os.environ["CHECK_FUNCTION_ARN"],
            role_arn=os.environ["SCHEDULER_ROLE_ARN"],
            queue=self.ticks(),
            clock=self.watches.clock,
        )
        bus = EventBridgeBus(os.environ["BUS_NAME"])
        return Dispatching(self.watches, self._bell(), timer, bus, self.webhooks(), CloudWatchMeter())

    def delivering(self) -> "Delivering":
        from wakewhen.net.addresses import AddressRule
        from wakewhen.net.web import RequestsWeb
        from wakewhen.service.deliver import Delivering

        return Delivering(self.watches, RequestsWeb(AddressRule(self.settings.allow_hosts)), self._vault())

    def ticks(self) -> TickQueue:
        return TickQueue(os.environ["TICK_QUEUE_URL"])

    def webhooks(self) -> SqsWebhookQueue:
        return SqsWebhookQueue(os.environ["WEBHOOK_QUEUE_URL"])

    def _bell(self) -> "Bell":
        from wakewhen.aws.bell import RowBell

        return RowBell(self.watches.store, self.watches.clock)

    def _vault(self) -> "Vault":
        from wakewhen.aws.vault import KmsVault

        return KmsVault(os.environ["VAULT_KEY_ARN"])
