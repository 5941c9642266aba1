"""Posts each queued webhook or chat message, and postpones the ones that fail."""

from wakewhen.platforms.aws.cold_start import cold_start

with cold_start():
    import msgspec
    from aws_lambda_powertools.utilities.batch import EventType
    from aws_lambda_powertools.utilities.data_classes.sqs_event import SQSRecord

    from wakewhen.platforms.aws.queues import Delivery
    from wakewhen.platforms.aws.records import Postponed, for_each_record
    from wakewhen.platforms.aws.wiring import Wiring

    wiring = Wiring()
    deliverer, webhooks = wiring.deliverer(), wiring.webhooks()


def deliver(record: SQSRecord) -> None:
    delivery = msgspec.json.decode(record.body, type=Delivery)
    attempt = int(record.attributes.approximate_receive_count)
    pause = deliverer.deliver(delivery.ref, delivery.seq, attempt, delivery.to)
    if pause is not None:
        webhooks.postpone(record.receipt_handle, pause)
        raise Postponed


handler = for_each_record(EventType.SQS, deliver)
