"""The request headers that users may set."""

import re
from typing import Annotated

from pydantic import AfterValidator, Field

from wakewhen.model import limits
from wakewhen.model.requests import mistake
from wakewhen.model.secret_names import names_a_secret

_RESERVED_HEADER = re.compile(
    r"host|connection|keep-alive|te|trailers?|transfer-encoding|upgrade|proxy-.*|if-.*|range|expect|content-length"
    r"|accept-encoding"
)


def check_header(name: str, value: str, field: str) -> None:
    if not re.fullmatch(r"[-!#$%&'*+.^_`|~0-9A-Za-z]{1,100}", name):
        raise mistake("is not a valid header name", field)
    if _RESERVED_HEADER.fullmatch(name.lower()):
        raise mistake(f"{name} is set by wakewhen itself: leave it out. Secrets go in a stored credential", field)
    if not re.fullmatch(r"[\t -~]{0,8000}", value):
        raise mistake("a header's value must be one line of up to 8,000 ASCII characters", field)


def _public_headers(headers: dict[str, str]) -> dict[str, str]:
    for name, value in headers.items():
        if names_a_secret(name):
            raise mistake(
                "this header carries a secret. Store it as a credential (POST /v1/credentials, or "
                "`wakewhen credentials add`) and name that in credentialsNodeUrn",
                name[:100],
            )
        check_header(name, value, name[:100])
    if sum(len(name) + len(value) for name, value in headers.items()) > 8 * limits.KB:
        raise mistake("must be at most 8 KB in all")
    return {name: value.strip() for name, value in headers.items()}


Headers = Annotated[dict[str, str], Field(max_length=30), AfterValidator(_public_headers)]
