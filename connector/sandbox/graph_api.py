"""`POST /graphql`. An error in the query has status 400; an error in running it has status 200."""

from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

import graphql
from pydantic.alias_generators import to_snake
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from connector.sandbox import bundles, mutations, queries
from connector.sandbox.access import Caller

_RESOLVERS = queries.field | mutations.field | bundles.field
_attribute = cache(to_snake)


@cache
def _schema(with_bundles: bool) -> graphql.GraphQLSchema:
    names = ["schema.graphql", "bundles.graphql"] if with_bundles else ["schema.graphql"]
    texts = [files("connector.sandbox").joinpath(name).read_text("utf-8") for name in names]
    return graphql.build_schema("\n".join(texts))


@lru_cache(256)
def _checked(
    query: str, schema: graphql.GraphQLSchema
) -> tuple[graphql.DocumentNode, list[graphql.GraphQLError]]:
    document = graphql.parse(query)
    return document, graphql.validate(schema, document)


def _resolve(parent: Any, info: "graphql.GraphQLResolveInfo[Caller]", **arguments: Any) -> Any:
    if resolver := _RESOLVERS.get(f"{info.parent_type.name}.{info.field_name}"):
        return resolver(parent, info.context, **arguments)
    if isinstance(parent, Mapping):
        return parent.get(info.field_name)
    return getattr(parent, _attribute(info.field_name), None)


def _described(errors: Iterable[graphql.GraphQLError], code: str) -> list[dict[str, Any]]:
    return [{"extensions": {"code": code}, **error.formatted} for error in errors]


def _bad_query(errors: Iterable[graphql.GraphQLError], code: str) -> Response:
    return JSONResponse({"errors": _described(errors, code)}, 400)


async def answer(request: Request) -> Response:
    caller = request.state.caller
    schema = _schema(caller.state.bundles)
    try:
        body = await request.json()
        document, errors = _checked(body["query"], schema)
    except graphql.GraphQLError as error:
        return _bad_query([error], "GRAPHQL_PARSE_FAILED")
    except (ValueError, KeyError, TypeError):
        return _bad_query([graphql.GraphQLError("The body holds no query.")], "BAD_REQUEST")
    if errors:
        return _bad_query(errors, "GRAPHQL_VALIDATION_FAILED")
    result = graphql.execute_sync(
        schema,
        document,
        context_value=caller,
        variable_values=body.get("variables"),
        operation_name=body.get("operationName"),
        field_resolver=_resolve,
    )
    if not result.errors:
        return JSONResponse({"data": result.data})
    if result.errors[0].path is None:  # no field was reached: the variables are at fault
        return _bad_query(result.errors, "BAD_USER_INPUT")
    described = _described(result.errors, "INTERNAL_SERVER_ERROR")
    return JSONResponse({"errors": described, "data": result.data})


routes = [Route("/graphql", answer, methods=["POST"])]
