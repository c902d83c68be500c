"""The operations as JSON and CSV, for callers with a bearer token."""

from difflib import get_close_matches
from typing import Any

from chalice.app import Response

from chalicelib.access.viewers import admit
from chalicelib.core.errors import Refusal
from chalicelib.web.bodies import query_values, read_json, validated
from chalicelib.web.operations import exports
from chalicelib.web.operations.calling import Operation, operation
from chalicelib.web.operations.listing import Paging
from chalicelib.web.routes import Call, Route, json_reply

_NEVER_EMPTY = ("workspace", "profile_id")


def answer(call: Call, route: Route, id: str | None = None) -> Response:
    viewer, wanted = admit(call.caller), operation(route.function)
    result: Any
    status = 200
    if route.method == "POST":
        result = wanted.change(viewer, id, _body(call, wanted), route.in_steps)
    elif wanted.row is None:
        result = wanted.read(viewer, id, _filters(call, wanted))
    else:
        values = _filters(call, wanted)
        paging = validated(Paging, values)
        if paging.format == "csv":
            result, status = exports.export(viewer, wanted, id, values), 202
        else:
            result = wanted.read(viewer, id, values).page(paging.after, paging.limit)
    reply = result if isinstance(result, Response) else json_reply(result.model_dump_json(), status)
    reply.headers |= {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
    return reply


def _body(call: Call, change: Operation) -> Any:
    """A filter, limit or dry run that went unnoticed would make the change wider than meant."""
    body, known = read_json(call.request), change.given.model_fields if change.given else {}
    problems = dict.fromkeys(call.request.query_params or (), "A change reads only its JSON body")
    if isinstance(body, dict):
        problems |= {name: "This change has no such field" for name in body if name not in known}
    _refuse_any(problems)
    return body


def _filters(call: Call, read: Operation) -> dict[str, Any]:
    """A filter that went unnoticed would put one client's rows into another's file."""
    known, problems = list(read.given.model_fields if read.given else ()), {}
    for name, value in (call.request.query_params or {}).items():
        if name in known and name in _NEVER_EMPTY and not value.strip():
            problems[name] = "This filter is empty. Leave it out to get all rows"
        elif name not in (*known, *Paging.model_fields):
            for meant in get_close_matches(name[:100].lower(), known, n=1, cutoff=0.8):
                problems[name] = f"There is no such filter, but there is {meant}"
    _refuse_any(problems)
    return query_values(call.request, read.given)


def _refuse_any(problems: dict[str, str]) -> None:
    for name, reason in problems.items():
        message = f"{name}: {reason}."
        raise Refusal(422, "validation_failed", message, errors={name: [message]})
