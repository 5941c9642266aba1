"""Recognises the names of headers, parameters and variables that hold secrets."""

import re

_SECRET_NAME = re.compile(
    r"token|secret|passw|passphrase|session|credential|signature|cookie|bearer|jwt|csrf|xsrf|authori[sz]ation"
    r"|authenticat|(api|access|app|auth|private|subscription|license)key|sessid"
    r"|(^|[^a-z])(key|auth|sig|pass|pwd|sid|hmac|otp)($|[^a-z])"
)
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])")


def names_a_secret(name: str) -> bool:
    """Whether the name of a header or a query parameter suggests that its value is a secret."""
    return _SECRET_NAME.search(_WORD_BREAK.sub("-", name).lower()) is not None
