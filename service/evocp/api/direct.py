"""A route class that goes straight from bytes to validated values, and from a reply to bytes.

FastAPI still reads the endpoint's signature for the schema. What this skips is its dependency
solver, its parse of the body into Python objects before validation, and its second pass over the
reply, which together cost more than a prediction does.
"""

from collections.abc import Callable, Coroutine
from functools import lru_cache
from typing import Any, get_type_hints
from urllib.parse import parse_qsl

import orjson
from fastapi import Request, Response
from fastapi.routing import APIRoute
from pydantic import TypeAdapter, ValidationError, create_model
from pydantic_core import to_jsonable_python

from evocp.api.bodies import read_json
from evocp.errors import from_validation

Handler = Callable[[Request], Coroutine[Any, Any, Response]]


def json_response(content: object, status: int = 200) -> Response:
    body = orjson.dumps(content, to_jsonable_python, option=orjson.OPT_SERIALIZE_NUMPY)
    return Response(body, status, media_type="application/json")


class DirectRoute(APIRoute):
    """For async endpoints that take a JSON `body`, query and path parameters, and `request`."""

    def get_route_handler(self) -> Handler:
        hints = get_type_hints(self.endpoint, include_extras=True)
        validator = TypeAdapter(hints["body"]).validator if "body" in hints else None
        endpoint, status, wants_request = self.endpoint, self.status_code or 200, "request" in hints
        fields: dict[str, Any] = {
            field.name: (field.field_info.annotation, field.field_info.default)
            for field in self.dependant.query_params
        }
        query_model = create_model("Query", **fields) if fields else None

        @lru_cache(maxsize=64)
        def read_query(query: bytes) -> dict[str, Any]:
            given = dict(parse_qsl(query.decode(errors="replace")))
            return dict(query_model.model_validate(given)) if query_model else {}

        async def handle(request: Request) -> Response:
            try:
                arguments = request.scope["path_params"] | read_query(request.scope["query_string"])
                if validator:
                    arguments["body"] = validator.validate_json(await read_json(request))
            except ValidationError as error:
                raise from_validation(error) from None
            if wants_request:
                arguments["request"] = request
            reply = await endpoint(**arguments)
            return reply if isinstance(reply, Response) else json_response(reply, status)

        return handle
