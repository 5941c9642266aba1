"""Logs and metrics, as lines for CloudWatch. Every byte is billed, so a check writes one short line."""

import logging
import threading

from aws_lambda_powertools import Logger
from aws_lambda_powertools.metrics import EphemeralMetrics, MetricUnit

from wakewhen.model.errors import FailureCode

NAMESPACE = "wakewhen"
MILLISECONDS = {"CheckTime", "Lateness", "DeliveryLag"}

logger = Logger(use_rfc3339=True)
_printing = threading.Lock()


def take_over_logging() -> None:
    """Log the package's lines as JSON. Drop those of libraries, which can quote an address or a page."""
    logging.getLogger().setLevel(logging.CRITICAL)
    package = logging.getLogger("wakewhen")
    package.addHandler(logger.registered_handler)
    package.setLevel(logger.log_level)
    package.propagate = False


def record(values: dict[str, int], **labels: str | None) -> None:
    """Write metrics. Their one dimension is the stack, since each series is billed; labels appear only in the log."""
    metrics = EphemeralMetrics(namespace=NAMESPACE)
    for name, value in values.items():
        metrics.add_metric(name, MetricUnit.Milliseconds if name in MILLISECONDS else MetricUnit.Count, value)
    for name, label in labels.items():
        if label:
            metrics.add_metadata(name, label)
    # Lines printed by two threads at once can run together, and CloudWatch would read neither.
    with _printing:
        metrics.flush_metrics()


def record_fault(error: BaseException) -> None:
    """Log and count a record that failed. Lambda counts a batch that fails in part as a success."""
    logger.error("A record failed", exc_info=error)
    record({"Faults": 1})


def _milliseconds(seconds: float) -> int:
    return max(round(seconds * 1000), 0)


class CloudWatchMetrics:
    def checked(self, ref: str, seconds: float, lateness: float, triggers: int, failure: FailureCode | None) -> None:
        values = {"Checks": 1, "CheckTime": _milliseconds(seconds), "Lateness": _milliseconds(lateness)}
        if triggers:
            values["Triggers"] = triggers
        if failure:
            values["Failures"] = 1
        record(values, ref=ref, failure=failure)

    def pushed(self, lag: float) -> None:
        record({"DeliveryLag": _milliseconds(lag)})
