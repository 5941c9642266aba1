"""A GraphQL query as users write it. Anything that could write is refused."""

from pydantic import Field, field_validator

from wakewhen.model.limits import KB
from wakewhen.model.requests import Request, mistake
from wakewhen.model.values import Json, encode


class GraphQLRequest(Request):
    query: str = Field(max_length=16 * KB)
    variables: dict[str, Json] = Field(default_factory=dict)

    @field_validator("query")
    @classmethod
    def _is_one_query(cls, query: str) -> str:
        # Imported here because it is slow to load, and few requests need it.
        import graphql

        try:
            parts = graphql.parse(query, no_location=True, max_tokens=5000).definitions
        except graphql.GraphQLSyntaxError as error:
            line = error.locations[0].line if error.locations else 1
            raise mistake(f"line {line}: {error.message}") from None
        except RecursionError:
            raise mistake("is nested too deeply") from None
        operations = [part for part in parts if not isinstance(part, graphql.FragmentDefinitionNode)]
        if [getattr(part, "operation", None) for part in operations] != [graphql.OperationType.QUERY]:
            raise mistake("must be exactly one query. A watch never writes, so it sends no mutation or subscription")
        return query

    @field_validator("variables")
    @classmethod
    def _are_small_enough(cls, variables: dict[str, Json]) -> dict[str, Json]:
        if len(encode(variables)) > 16 * KB:
            raise mistake("must be at most 16 KB as JSON")
        return variables

    def body(self) -> bytes:
        return encode({"query": self.query, **({"variables": self.variables} if self.variables else {})})
