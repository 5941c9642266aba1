"""A deployed stack, opened from outside with its operator's AWS credentials."""

import logging

from botocore.exceptions import BotoCoreError, ClientError

from wakewhen.platforms.aws.clients import client
from wakewhen.platforms.aws.dynamo import DynamoStore
from wakewhen.storage.items import StoreUnavailable
from wakewhen.storage.store import Store

log = logging.getLogger(__name__)


def open_stack(name: str) -> tuple[Store, str]:
    """Return the stack's store and the service's URL. Raises StoreUnavailable, with what to do."""
    try:
        (stack,) = client("cloudformation").describe_stacks(StackName=name)["Stacks"]
    except (BotoCoreError, ClientError) as error:
        raise StoreUnavailable(
            f"Could not read the stack {name!r}: {error}\n"
            "Set AWS_PROFILE and AWS_DEFAULT_REGION to those that it was deployed with."
        ) from error
    outputs = {output["OutputKey"]: output["OutputValue"] for output in stack.get("Outputs", ())}
    if not {"TableName", "Url"} <= outputs.keys():
        raise StoreUnavailable(
            f"The stack {name!r} ({stack['StackStatus']}) has no TableName and Url outputs. "
            "Name a wakewhen stack that has finished deploying."
        )
    _protect(outputs["TableName"])
    return DynamoStore(client("dynamodb"), outputs["TableName"]), outputs["Url"]


def _protect(table: str) -> None:
    """Turn on deletion protection. The template cannot: a failed first deploy could then not be rolled back."""
    dynamodb = client("dynamodb")
    try:
        if not dynamodb.describe_table(TableName=table)["Table"].get("DeletionProtectionEnabled"):
            dynamodb.update_table(TableName=table, DeletionProtectionEnabled=True)
    except (BotoCoreError, ClientError) as error:
        log.warning("Could not turn on deletion protection for the table %s: %s", table, error)
