"""The closed sets of words that both requests and stored records use."""

from typing import Literal, TypeAlias

Role: TypeAlias = Literal["member", "admin"]
CredentialType: TypeAlias = Literal["bearer", "basic", "header"]
Status: TypeAlias = Literal["active", "paused", "done", "cancelled", "expired"]
Kind: TypeAlias = Literal["page", "script"]
ProductField: TypeAlias = Literal["price", "inStock", "availability"]
ChatService: TypeAlias = Literal["slack", "discord", "teams", "ntfy"]
SourceType: TypeAlias = Literal["page", "graphql", "tool", "channel", "script"]
