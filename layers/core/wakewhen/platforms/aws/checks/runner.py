"""Both ends of a request for a check: `api` and `mcp` ask, and the `check` function answers."""

from typing import Any, cast

import msgspec
from botocore.exceptions import BotoCoreError, ClientError

from wakewhen.model.errors import Refusal, RefusalCode
from wakewhen.model.replies import CheckReport
from wakewhen.model.values import Json, encode
from wakewhen.platforms.aws.clients import client
from wakewhen.platforms.aws.metrics import logger
from wakewhen.sources.outcomes import Outcome
from wakewhen.watches.definition import Definition
from wakewhen.watches.ports import CheckRunner

UNAVAILABLE = "The check could not be run just now. Try again shortly."


class FirstCheck(msgspec.Struct, frozen=True, tag="trial"):
    definition: Definition
    preview: bool = False


class CheckNow(msgspec.Struct, frozen=True, tag="check_now"):
    ref: str


class Answer(msgspec.Struct, frozen=True, omit_defaults=True):
    """One field is set."""

    outcome: Outcome | None = None
    report: Json = None
    refusal: tuple[RefusalCode, str, str | None] | None = None


def answer(check_runner: CheckRunner, request: FirstCheck | CheckNow) -> Any:
    try:
        if isinstance(request, FirstCheck):
            found = Answer(outcome=check_runner.first_check(request.definition, request.preview))
        else:
            found = Answer(report=check_runner.check_now(request.ref))
    except Refusal as refusal:
        found = Answer(refusal=(refusal.code, refusal.message, refusal.field))
    return msgspec.to_builtins(found)


class LambdaCheckRunner:
    def __init__(self, check_arn: str) -> None:
        self._check_arn = check_arn

    def first_check(self, definition: Definition, preview: bool) -> Outcome:
        return cast(Outcome, self._ask(FirstCheck(definition, preview)).outcome)

    def check_now(self, ref: str) -> CheckReport:
        return cast(CheckReport, self._ask(CheckNow(ref)).report)

    def _ask(self, request: FirstCheck | CheckNow) -> Answer:
        try:
            reply = client("lambda").invoke(FunctionName=self._check_arn, Payload=encode(request))
            payload = reply["Payload"].read()
        except (BotoCoreError, ClientError) as error:
            logger.exception("The check function could not be invoked")
            raise Refusal("unavailable", UNAVAILABLE) from error
        # A function that fails is still a 200, and has logged its own error.
        if "FunctionError" in reply:
            raise Refusal("unavailable", UNAVAILABLE)
        found = msgspec.json.decode(payload, type=Answer)
        if found.refusal:
            raise Refusal(*found.refusal)
        return found
