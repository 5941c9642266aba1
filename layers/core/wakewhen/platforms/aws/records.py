"""Handles a batch of records from the stream or a queue. One that fails is retried, and holds up no other."""

from collections.abc import Callable
from typing import Any

from aws_lambda_powertools.utilities.batch import BatchProcessor, EventType, process_partial_response

from wakewhen.platforms.aws import metrics


class Postponed(Exception):
    """The record is to come back later, and nothing is wrong with the service."""


class _Processor(BatchProcessor):
    def failure_handler(self, record: Any, exception: Any) -> Any:
        if not isinstance(exception[1], Postponed):
            metrics.record_fault(exception[1])
        return super().failure_handler(record, exception)


def for_each_record(source: EventType, handle: Callable[[Any], None]) -> Callable[[dict[str, Any], Any], Any]:
    """Return a Lambda handler that calls `handle` with each record."""
    processor = _Processor(source, raise_on_entire_batch_failure=False)
    return lambda event, context: process_partial_response(event, handle, processor, context)
