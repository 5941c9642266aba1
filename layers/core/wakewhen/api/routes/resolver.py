"""The Powertools resolver, which authenticates every route that is not declared public.

A handler takes a `Context` first, or just the `Service` if it is public. Its other parameters are path variables,
`Header()` values, a `Query()` model, a body model or a `RawRequest`. Powertools makes the OpenAPI document from them.
Its validation is left off: it would run before authentication, ignore unknown query fields, and refuse JSON that
`curl -d` labels as a form.
"""

import asyncio
import base64
import inspect
import re
from collections.abc import Callable, Mapping
from functools import wraps
from typing import Any, NamedTuple, get_args, get_origin
from urllib.parse import unquote

from aws_lambda_powertools.event_handler import HttpResolverLocal, Response
from aws_lambda_powertools.event_handler.api_gateway import Router
from aws_lambda_powertools.event_handler.openapi.params import Header, Query

from wakewhen.api import wire
from wakewhen.api.context import Context, parse_input
from wakewhen.api.service import Service
from wakewhen.model.errors import Refusal
from wakewhen.model.limits import REQUEST_BYTES
from wakewhen.model.values import Json, encode

PUBLIC: list[dict[str, list[str]]] = [{}]
"""The `security` of a route that needs no key."""

Handler = Callable[..., Any]
new_router: Callable[[], Router] = Router
"""The constructor, with the types that Powertools leaves off it."""


class RawRequest(NamedTuple):
    """For a handler that needs a request exactly as it was sent."""

    headers: Mapping[str, str]
    """With lower-case names."""
    body: bytes


class ApiResolver(HttpResolverLocal):
    """Extends HttpResolverLocal, which is thread-safe. Powertools' REST resolver has one request for all threads."""

    def __init__(self, service: Service, threaded: bool) -> None:
        super().__init__()
        self._service = service
        self._threaded = threaded
        self._paths: list[tuple[str, str]] = []
        self.not_found(self._no_route)
        self.exception_handler(Exception)(_refuse)

    def route(self, *arguments: Any, **options: Any) -> Callable[[Handler], Any]:
        declared = inspect.signature(super().route).bind(*arguments, **options).arguments
        self._paths.append((_pattern(declared["rule"]), "".join(declared["method"])))
        register = super().route(*arguments, **options)
        status = declared.get("status_code", 200)
        if declared.get("security") == PUBLIC:
            return lambda handler: register(self._wrap(handler, status, lambda: self._service))
        return lambda handler: register(self._wrap(handler, status, self._authenticate))

    def plain_get(self, rule: str, **options: Any) -> Callable[[Handler], Handler]:
        """Declare a public route that reads no store and makes its own response. It needs no thread."""
        self._paths.append((_pattern(rule), "GET"))
        return super().route(rule, "GET", security=PUBLIC, **options)

    def base_url(self) -> str:
        """The service's address, with the stage or base path that API Gateway leaves out of `path`."""
        event = self.current_event
        whole = (event.get("requestContext") or {}).get("path") or ""
        depth = whole.rstrip("/").count("/") - event.path.rstrip("/").count("/")
        prefix = "/".join(whole.split("/")[: depth + 1]) if depth > 0 else ""
        scheme, host = event.headers.get("x-forwarded-proto", "http"), event.headers.get("host", "")
        return wire.base_url(self._service.settings, scheme, host, prefix)

    def _authenticate(self) -> Context:
        return Context.of(self._service, self.current_event.headers.get("authorization"), self.base_url())

    def _wrap(self, handler: Handler, status: int, first_argument: Callable[[], object]) -> Handler:
        """Make a function that parses the current request, calls the handler and replies with its result as JSON."""
        signature = inspect.signature(handler)
        _, *parameters = signature.parameters.values()
        reads_query = any(
            each.annotation is RawRequest or any(isinstance(mark, Query) for mark in get_args(each.annotation))
            for each in parameters
        )

        def serve(**path: str) -> Response[str]:
            first, event = first_argument(), self.current_event
            if event.query_string_parameters and event.http_method != "GET" and not reads_query:
                raise Refusal("invalid_request", "This route takes no query, so nothing was changed. Remove the query.")
            inputs = {each.name: self._input(each, path) for each in parameters}
            return json_response(status, handler(first, **inputs))

        async def serve_in_thread(**path: str) -> Response[str]:
            return await asyncio.to_thread(serve, **path)

        wrapped: Any = wraps(handler)(serve_in_thread if self._threaded else serve)
        documented = [each for each in parameters if each.annotation is not RawRequest]
        wrapped.__signature__ = signature.replace(parameters=documented)
        return wrapped  # type: ignore[no-any-return]

    def _input(self, parameter: inspect.Parameter, path: dict[str, str]) -> object:
        if parameter.name in path:
            return wire.path_variable(unquote(path[parameter.name]))
        if parameter.annotation is RawRequest:
            headers = {name.lower(): value for name, value in self.current_event.headers.items()}
            return RawRequest(headers, self._body())
        match get_args(parameter.annotation):
            case (_, Header()):
                return self.current_event.headers.get(parameter.name.replace("_", "-"))
            case (model, Query()):
                return parse_input(model, self._query(model))
        body = wire.decode_json(self._body())
        # A plain dict is left for the use case to validate.
        return body if get_origin(parameter.annotation) is dict else parse_input(parameter.annotation, body)

    def _query(self, model: Any) -> dict[str, Json]:
        """The query's values, as numbers or booleans where the model wants them."""
        types = {
            field.alias: get_args(field.annotation) or (field.annotation,) for field in model.model_fields.values()
        }
        # An empty value counts as left out. An empty boolean is kept and refused, or `?dryRun` would make the change.
        given = self.current_event.query_string_parameters.items()
        query: dict[str, Json] = {
            name: text for name, text in given if text or name not in types or bool in types[name]
        }
        for name, text in query.items():
            if int in types.get(name, ()) and re.fullmatch(r"-?[0-9]{1,18}", text):
                query[name] = int(text)
            elif bool in types.get(name, ()) and text in ("true", "false"):
                query[name] = text == "true"
        return query

    def _body(self) -> bytes:
        text = self.current_event.body or ""
        body = base64.b64decode(text) if self.current_event.is_base64_encoded else text.encode(errors="surrogatepass")
        if len(body) > REQUEST_BYTES:
            raise wire.too_large()
        return body

    def _no_route(self, _: Exception) -> Response[str]:
        allowed = [method for pattern, method in self._paths if re.fullmatch(pattern, self.current_event.path)]
        status, refusal, headers = wire.no_route(allowed)
        return json_response(status, refusal.reply(), headers)


def json_response(status: int, value: object, headers: dict[str, str] | None = None) -> Response[Any]:
    return Response(status, wire.JSON, encode(value).decode(), {**wire.HEADERS, **(headers or {})})


def _pattern(rule: str) -> str:
    return re.sub(r"<\w+>", "[^/]+", rule)


def _refuse(error: Exception) -> Response[str]:
    refusal = wire.refusal_for(error)
    return json_response(refusal.status, refusal.reply(), wire.refusal_headers(refusal))
