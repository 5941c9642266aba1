"""The parts of a start request that describe a tool or a channel."""

import base64
import binascii
from typing import Self

from pydantic import Field, field_validator, model_validator

from wakewhen.model.limits import KB
from wakewhen.model.requests import Line, Request, mistake
from wakewhen.model.values import Json, encode
from wakewhen.sources.spec import SignatureType


class ToolRequest(Request):
    name: Line = Field(max_length=200, description="app.tool")
    arguments: dict[str, Json] = Field(default_factory=dict)

    @field_validator("name")
    @classmethod
    def _names_an_app(cls, name: str) -> str:
        name = name.removeprefix("tools.") if name.count(".") > 1 else name
        if not all(name.partition(".")):
            raise mistake("must be like tracker.list_issues. search_tools or `wakewhen tools` lists the names")
        return name

    @field_validator("arguments")
    @classmethod
    def _fit(cls, arguments: dict[str, Json]) -> dict[str, Json]:
        if len(encode(arguments)) > 64 * KB:
            raise mistake("must be at most 64 KB as JSON")
        return arguments


class SignatureRequest(Request):
    type: SignatureType
    secret: Line | None = Field(None, max_length=500, description="Generated if left out")

    @model_validator(mode="after")
    def _suits_its_type(self) -> Self:
        if self.type == "standard" and self.secret:
            try:
                base64.b64decode(self.secret.removeprefix("whsec_").rstrip("=") + "==")[0]
            except (binascii.Error, ValueError, IndexError):
                raise mistake("must be whsec_ and a key in base64, as the sender shows it", "secret") from None
        return self
