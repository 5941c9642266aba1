"""Turns each wakewhen event into one queued run of an agent."""

import os
from contextlib import suppress
from typing import Any

import boto3

runs = boto3.resource("dynamodb").Table(os.environ["RUNS_TABLE"])


def handler(event: dict[str, Any], context: object) -> None:
    woken = event["detail"]
    run = {
        "runId": woken["id"],
        "status": "queued",
        "triggerKind": woken["run"]["triggerKind"],
        "parentRunId": woken["run"]["parentRunId"],
        "user": woken["user"],
        "note": woken["note"],
        # Give a model this, never `data`: here the page's words are fenced off from instructions.
        "prompt": woken["prompt"],
    }
    # An event can arrive twice. Its id is the run's, so the second arrival makes no second run.
    with suppress(runs.meta.client.exceptions.ConditionalCheckFailedException):
        runs.put_item(Item=run, ConditionExpression="attribute_not_exists(runId)")
