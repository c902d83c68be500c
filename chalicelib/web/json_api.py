"""The actions as JSON and CSV, for callers with a bearer token."""

from typing import Any

from chalice.app import Response

from chalicelib.access.viewers import admit
from chalicelib.actions.listing import Paging
from chalicelib.actions.parameters import refuse_any, strict_values
from chalicelib.core.refusals import validated
from chalicelib.web import csv_files
from chalicelib.web.bodies import read_json, sent_pairs
from chalicelib.web.calling import Action, action_at, make_change
from chalicelib.web.routes import Call, Route, json_reply


def answer(call: Call, route: Route, id: str | None = None) -> Response:
    viewer, action = admit(call.caller), action_at(route.function)
    result: Any
    status = 200
    if route.method == "POST":
        result = make_change(viewer, route, id, _body(call, action))
    elif action.row is None:
        result = action.read(viewer, id, strict_values(sent_pairs(call.request), action.model))
    else:
        values = strict_values(sent_pairs(call.request), action.model, Paging.model_fields)
        paging = validated(Paging, values)
        if paging.background:
            if paging.format != "csv":
                refuse_any({"background": "This needs format=csv"})
            result, status = csv_files.stored_export(viewer, route, id, values), 202
        elif paging.format == "csv":
            result = csv_files.direct_export(viewer, route, id, values)
        else:
            result = action.read(viewer, id, values).page(paging.after, paging.limit)
    reply = result if isinstance(result, Response) else json_reply(result.model_dump_json(), status)
    reply.headers |= {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
    return reply


def _body(call: Call, change: Action) -> Any:
    """A filter, limit or dry run that went unnoticed would make the change wider than meant."""
    body, known = read_json(call.request), change.model.model_fields if change.model else {}
    problems = dict.fromkeys(call.request.query_params or (), "A change reads only its JSON body")
    if isinstance(body, dict):
        problems |= {name: "This change has no such field" for name in body if name not in known}
    refuse_any(problems)
    return body
