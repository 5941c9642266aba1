"""How a mistake in a request is worded."""

import pytest

from wakewhen.accounts.requests import AppName, AppRequest, AuditRequest, KeyRequest, SessionRequest
from wakewhen.model.errors import Refusal
from wakewhen.model.requests import parse


@pytest.mark.parametrize(
    ("model", "data", "message"),
    [
        (KeyRequest, {"user": "ada lovelace"}, "user: must be up to 128 letters, digits and"),
        (AppName, {"name": "1st"}, "name: must be up to 64 letters, digits, - and _, starting with a letter."),
        (AuditRequest, {"cursor": "next"}, "cursor: must be the nextCursor of an earlier reply."),
        (SessionRequest, {"code": "x" * 201}, "code: must have at most 200 characters, not 201."),
        (SessionRequest, {"code": ""}, "code: must have at least 1 character."),
        (KeyRequest, {"user": "ada", "allow": ["x"] * 201}, "allow: must have at most 200 items, not 201."),
        (AppRequest, {"url": "https://app.example", "oauthClient": "x"}, "oauthClient: must be a JSON object."),
    ],
)
def test_a_mistake_is_explained_without_patterns_or_python_names(model, data, message):
    with pytest.raises(Refusal) as refused:
        parse(model, data)
    assert refused.value.message.startswith(message)
