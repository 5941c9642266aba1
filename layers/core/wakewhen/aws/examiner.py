"""Both ends of a request for a check: `api` and `mcp` ask, and the `check` function answers."""

from typing import Any, cast

import msgspec
from botocore.exceptions import BotoCoreError, ClientError

from wakewhen.aws.clients import client
from wakewhen.aws.meter import logger
from wakewhen.model.errors import Refusal, RefusalCode
from wakewhen.model.readings import Outcome
from wakewhen.model.replies import CheckReport
from wakewhen.model.values import Json, encode
from wakewhen.model.watch import Definition
from wakewhen.ports import Examiner

UNAVAILABLE = "The check could not be run just now. Try again shortly."


class Trial(msgspec.Struct, frozen=True, tag="trial"):
    definition: Definition
    preview: bool = False


class CheckNow(msgspec.Struct, frozen=True, tag="check_now"):
    ref: str


class Answer(msgspec.Struct, frozen=True, omit_defaults=True):
    """One field is set."""

    outcome: Outcome | None = None
    report: Json = None
    refusal: tuple[RefusalCode, str, str | None] | None = None


def answer(examiner: Examiner, request: Trial | CheckNow) -> Any:
    try:
        if isinstance(request, Trial):
            found = Answer(outcome=examiner.trial(request.definition, request.preview))
        else:
            found = Answer(report=examiner.check_now(request.ref))
    except Refusal as refusal:
        found = Answer(refusal=(refusal.code, refusal.message, refusal.field))
    return msgspec.to_builtins(found)


class LambdaExaminer:
    def __init__(self, check_arn: str) -> None:
        self._check_arn = check_arn

    def trial(self, definition: Definition, preview: bool) -> Outcome:
        return cast(Outcome, self._ask(Trial(definition, preview)).outcome)

    def check_now(self, ref: str) -> CheckReport:
        return cast(CheckReport, self._ask(CheckNow(ref)).report)

    def _ask(self, request: Trial | CheckNow) -> Answer:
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
