"""Acts on each outbox entry that the table's stream brings."""

import base64

from wakewhen.platforms.aws.cold_start import cold_start

with cold_start():
    from aws_lambda_powertools.utilities.batch import EventType
    from aws_lambda_powertools.utilities.data_classes.dynamo_db_stream_event import DynamoDBRecord

    from wakewhen.platforms.aws.records import for_each_record
    from wakewhen.platforms.aws.rows import item_of
    from wakewhen.platforms.aws.wiring import Wiring

    dispatcher = Wiring().dispatcher()


def dispatch(record: DynamoDBRecord) -> None:
    row = record["dynamodb"]["NewImage"]
    # A stream's record is JSON, with its bytes still in base64.
    dispatcher.dispatch(item_of({**row, "b": {"B": base64.b64decode(row["b"]["B"])}}))


handler = for_each_record(EventType.DynamoDBStreams, dispatch)
