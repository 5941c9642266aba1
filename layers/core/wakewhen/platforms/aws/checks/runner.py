"""Both ends of a request for a check: `api` and `mcp` ask, and the `check` function answers."""

import time
from contextlib import closing
from functools import partial
from typing import TYPE_CHECKING, Any, TypeAlias, cast

import msgspec
from botocore.exceptions import BotoCoreError, ClientError, ConnectTimeoutError, EndpointConnectionError

from wakewhen.content.page import Page
from wakewhen.model.errors import Refusal, RefusalCode
from wakewhen.model.replies import CheckReport, Posted
from wakewhen.model.values import Json, encode
from wakewhen.platforms.aws.clients import INVOKING, client
from wakewhen.platforms.aws.metrics import logger
from wakewhen.sources.outcomes import Outcome
from wakewhen.watches.definition import Definition

if TYPE_CHECKING:
    from wakewhen.watches.checking.check import Checker

UNAVAILABLE = "The check could not be run just now. Try again shortly."
RETRY_PAUSES = (0.1, 0.3, 0.6, 1, 2, 3)


class FirstCheck(msgspec.Struct, frozen=True, tag="trial"):
    definition: Definition
    preview: bool = False


class CheckNow(msgspec.Struct, frozen=True, tag="check_now"):
    ref: str


class ValidateDefinition(msgspec.Struct, frozen=True, tag="validate"):
    definition: Definition


class ReceivePost(msgspec.Struct, frozen=True, tag="receive"):
    ref: str
    page: Page
    delivery_id: str | None


CheckRequest: TypeAlias = FirstCheck | CheckNow | ReceivePost | ValidateDefinition


class CheckAnswer(msgspec.Struct, frozen=True, omit_defaults=True):
    """At most one field is set."""

    outcome: Outcome | None = None
    report: Json = None
    refusal: tuple[RefusalCode, str, str | None] | None = None


def answer(checker: "Checker", request: CheckRequest) -> Any:
    try:
        if isinstance(request, FirstCheck):
            found = CheckAnswer(outcome=checker.first_check(request.definition, request.preview))
        elif isinstance(request, CheckNow):
            found = CheckAnswer(report=checker.check_now(request.ref))
        elif isinstance(request, ReceivePost):
            found = CheckAnswer(report=checker.receive(request.ref, request.page, request.delivery_id))
        else:
            checker.validate(request.definition)
            found = CheckAnswer()
    except Refusal as refusal:
        found = CheckAnswer(refusal=(refusal.code, refusal.message, refusal.field))
    return msgspec.to_builtins(found)


class LambdaCheckRunner:
    def __init__(self, check_arn: str) -> None:
        self._check_arn = check_arn

    def first_check(self, definition: Definition, preview: bool) -> Outcome:
        return cast(Outcome, self._ask(FirstCheck(definition, preview)).outcome)

    def check_now(self, ref: str) -> CheckReport:
        return cast(CheckReport, self._ask(CheckNow(ref)).report)

    def receive(self, ref: str, page: Page, delivery_id: str | None) -> Posted:
        return cast(Posted, self._ask(ReceivePost(ref, page, delivery_id)).report)

    def validate(self, definition: Definition) -> None:
        self._ask(ValidateDefinition(definition))

    def _ask(self, request: CheckRequest) -> CheckAnswer:
        try:
            # Close the connection after each use. If a kept one broke, nobody could say whether the check had run.
            with closing(client("lambda", INVOKING)) as lambdas:
                reply = self._invoke(lambdas, encode(request))
                payload = reply["Payload"].read()
        except (BotoCoreError, ClientError) as error:
            logger.exception("The check function could not be invoked")
            raise Refusal("unavailable", UNAVAILABLE) from error
        # A function that fails is still a 200, and has logged its own error.
        if "FunctionError" in reply:
            raise Refusal("unavailable", UNAVAILABLE)
        found = msgspec.json.decode(payload, type=CheckAnswer)
        if found.refusal:
            raise Refusal(*found.refusal)
        return found

    def _invoke(self, lambdas: Any, payload: bytes) -> Any:
        """Invoke `check`. Retry only if it cannot have started, since a script's tool calls may have side effects."""
        invoke = partial(lambdas.invoke, FunctionName=self._check_arn, Payload=payload)
        for pause in RETRY_PAUSES:
            try:
                return invoke()
            except (lambdas.exceptions.TooManyRequestsException, EndpointConnectionError, ConnectTimeoutError):
                time.sleep(pause)
        return invoke()
