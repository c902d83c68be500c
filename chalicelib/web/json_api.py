"""The operations as JSON and CSV, for callers with a bearer token."""

from typing import Any

from chalice.app import Response

from chalicelib.access.viewers import admit
from chalicelib.web.bodies import query_values, read_json, validated
from chalicelib.web.operations import exports
from chalicelib.web.operations.calling import operation
from chalicelib.web.operations.listing import Paging
from chalicelib.web.routes import Call, Route, json_reply


def answer(call: Call, route: Route, id: str | None = None) -> Response:
    viewer, wanted = admit(call.caller), operation(route.function)
    result: Any
    status = 200
    if route.method == "POST":
        result = wanted.change(viewer, id, read_json(call.request), route.in_steps)
    elif wanted.row is None:
        result = wanted.read(viewer, id, query_values(call.request, wanted.given))
    else:
        values = query_values(call.request, wanted.given)
        paging = validated(Paging, values)
        if paging.format == "csv":
            result, status = exports.export(viewer, wanted, id, values), 202
        else:
            result = wanted.read(viewer, id, values).page(paging.after, paging.limit)
    reply = result if isinstance(result, Response) else json_reply(result.model_dump_json(), status)
    reply.headers |= {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
    return reply
