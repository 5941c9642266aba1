"""The use cases on AWS's adapters, from the environment that template.yaml gives each function.

Imports are made inside the functions here, so that no cold start pays for another function's libraries.
"""

import os
import time
from typing import TYPE_CHECKING

from wakewhen.model.settings import Settings
from wakewhen.platforms.aws.clients import client
from wakewhen.platforms.aws.dynamo import DynamoStore
from wakewhen.platforms.aws.gateway.capacity import WaiterCapacity
from wakewhen.platforms.aws.metrics import CloudWatchMetrics, take_over_logging
from wakewhen.platforms.aws.queues import SqsWebhookQueue, TickQueue
from wakewhen.watches.repository import Watches

if TYPE_CHECKING:
    from wakewhen.accounts.vault import Vault
    from wakewhen.api.service import Service
    from wakewhen.events.deliver import Deliverer
    from wakewhen.events.dispatch import Dispatcher
    from wakewhen.events.ports import WaiterNotifier
    from wakewhen.platforms.aws.gateway.waits import LambdaWaitApp
    from wakewhen.watches.checking.check import Checker

BUFFERED_SECONDS = 25
"""API Gateway gives up on a buffered reply at 29 s, on a silent stream at 5 minutes, and on any stream at 15."""
SILENT_SECONDS = 290
STREAM_SECONDS = 870


class Wiring:
    def __init__(self) -> None:
        take_over_logging()
        self.streams = os.environ["RESPONSE_MODE"] == "streaming"
        self.longest_wait = SILENT_SECONDS if self.streams else BUFFERED_SECONDS
        self.longest_stream = STREAM_SECONDS if self.streams else BUFFERED_SECONDS
        self.settings = Settings.from_environment(os.environ)
        self.store = DynamoStore(client("dynamodb"), os.environ["TABLE_NAME"])
        self.clock = time.time
        self.watches = Watches(self.store, self.clock)
        self.capacity = WaiterCapacity(int(os.environ.get("MAX_WAITERS", 0)), self.clock)

    def service(self) -> "Service":
        from wakewhen.api.service import Service
        from wakewhen.net.addresses import AddressRule
        from wakewhen.net.http.web import RequestsWeb
        from wakewhen.net.mcp.apps import McpApps
        from wakewhen.platforms.aws.checks.runner import LambdaCheckRunner

        rule = AddressRule(self.settings.allow_hosts)
        return Service(
            self.store,
            self.clock,
            self.watches,
            self.settings,
            check_runner=LambdaCheckRunner(os.environ["CHECK_FUNCTION_ARN"]),
            notifier=self._notifier(),
            vault=self._vault(),
            web=RequestsWeb(rule),
            apps=McpApps(rule),
            is_allowed_host=rule.exempts,
        )

    def waiting_app(self) -> "LambdaWaitApp":
        from wakewhen.accounts.audit import Audit
        from wakewhen.accounts.callers import Callers
        from wakewhen.api.waiting import WaitingApp
        from wakewhen.events.inbox import Inboxes
        from wakewhen.events.owner_waits import OwnerWaits
        from wakewhen.events.wait import Waiting
        from wakewhen.platforms.aws.gateway.waits import LambdaWaitApp
        from wakewhen.watches.access import WatchFinder

        audit = Audit(self.store, self.clock, self.settings)
        waiting = Waiting(self.store, self.clock, self.watches, self._notifier(), self.settings)
        waits = OwnerWaits(waiting, Inboxes(self.store, self.clock), WatchFinder(self.watches, audit), audit)
        app = WaitingApp(waits, Callers(self.store, self.clock), self.settings, self.longest_wait, self.longest_stream)
        return LambdaWaitApp(app, self.capacity)

    def checker(self) -> "Checker":
        from wakewhen.net.addresses import AddressRule
        from wakewhen.net.http.web import RequestsWeb
        from wakewhen.net.mcp.apps import McpApps
        from wakewhen.sandbox.workers import Workers
        from wakewhen.sources.registry import build_sources
        from wakewhen.watches.checking.check import Checker

        rule = AddressRule(self.settings.allow_hosts)
        web, sandbox = RequestsWeb(rule), Workers(1)
        sources = build_sources(
            self.store, self.clock, self.settings, web=web, sandbox=sandbox, apps=McpApps(rule), vault=self._vault()
        )
        return Checker(self.watches, sources, sandbox, web, CloudWatchMetrics(), self.clock)

    def dispatcher(self) -> "Dispatcher":
        from wakewhen.events.dispatch import Dispatcher
        from wakewhen.platforms.aws.bus import EventBridgeBus
        from wakewhen.platforms.aws.checks.timer import SchedulerTimer

        timer = SchedulerTimer(
            group=os.environ["SCHEDULE_GROUP"],
            check_arn=os.environ["CHECK_FUNCTION_ARN"],
            role_arn=os.environ["SCHEDULER_ROLE_ARN"],
            queue=self.ticks(),
            clock=self.clock,
        )
        bus = EventBridgeBus(os.environ["BUS_NAME"])
        return Dispatcher(
            self.store, self.clock, self.watches, self._notifier(), timer, bus, self.webhooks(), CloudWatchMetrics()
        )

    def deliverer(self) -> "Deliverer":
        from wakewhen.events.deliver import Deliverer
        from wakewhen.net.addresses import AddressRule
        from wakewhen.net.http.web import RequestsWeb

        return Deliverer(
            self.store, self.clock, self.watches, RequestsWeb(AddressRule(self.settings.allow_hosts)), self._vault()
        )

    def ticks(self) -> TickQueue:
        return TickQueue(os.environ["TICK_QUEUE_URL"])

    def webhooks(self) -> SqsWebhookQueue:
        return SqsWebhookQueue(os.environ["WEBHOOK_QUEUE_URL"])

    def _notifier(self) -> "WaiterNotifier":
        from wakewhen.platforms.aws.notifier import RowNotifier

        return RowNotifier(self.store, self.clock, self.capacity)

    def _vault(self) -> "Vault":
        from wakewhen.platforms.aws.vault import KmsVault

        return KmsVault(os.environ["VAULT_KEY_ARN"])
