"""The actions as JSON and CSV, for callers with a bearer token."""

from difflib import get_close_matches
from typing import Any

from chalice.app import Response

from chalicelib.access.viewers import admit
from chalicelib.actions.listing import Paging
from chalicelib.core.refusals import Invalid, validated
from chalicelib.web import csv_files
from chalicelib.web.bodies import query_values, read_json
from chalicelib.web.calling import Action, action_at, make_change
from chalicelib.web.routes import Call, Route, json_reply

_NEVER_EMPTY = ("workspace", "profile_id")


def answer(call: Call, route: Route, id: str | None = None) -> Response:
    viewer, action = admit(call.caller), action_at(route.function)
    result: Any
    status = 200
    if route.method == "POST":
        result = make_change(viewer, route, id, _body(call, action))
    elif action.row is None:
        result = action.read(viewer, id, _filters(call, action))
    else:
        values = _filters(call, action)
        paging = validated(Paging, values)
        if paging.format == "csv":
            result, status = csv_files.export(viewer, route, id, values), 202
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
    _refuse_any(problems)
    return body


def _filters(call: Call, read: Action) -> dict[str, Any]:
    """A filter that went unnoticed would put one client's rows into another's file."""
    known, problems = list(read.model.model_fields if read.model else ()), {}
    for name, value in (call.request.query_params or {}).items():
        if name in known and name in _NEVER_EMPTY and not value.strip():
            problems[name] = "This filter is empty. Leave it out to get all rows"
        elif name not in (*known, *Paging.model_fields):
            for meant in get_close_matches(name[:100].lower(), known, n=1, cutoff=0.8):
                problems[name] = f"There is no such filter, but there is {meant}"
    _refuse_any(problems)
    return query_values(call.request, read.model)


def _refuse_any(problems: dict[str, str]) -> None:
    for name, reason in problems.items():
        message = f"{name}: {reason}."
        raise Invalid(message, {name: [message]})
