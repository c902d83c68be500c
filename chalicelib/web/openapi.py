"""The OpenAPI document, generated from the routes and their pydantic models."""

import re
from collections.abc import Iterable
from http import HTTPStatus
from typing import Any

from chalice.app import Response
from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

from chalicelib.actions.exports import Export
from chalicelib.actions.listing import Page, Paging
from chalicelib.web.calling import action_at
from chalicelib.web.errors import ErrorReply
from chalicelib.web.routes import Route

_GUARD_STATUSES = (401, 403, 429, 503)
_BODY_STATUSES = (400, 413, 422)
_ACTION_STATUSES = (404, 409, 422)
_CSV = {"text/csv": {"schema": {"type": "string"}}}

References = dict[type, Any]  # By model.


def document(routes: Iterable[Route]) -> dict[str, Any]:
    described = [_with_models(r) for r in routes if r.reply or (r.function and not r.by_cookie)]
    models = [m for route in described for m in (route.request, route.reply) if m]
    models += [ErrorReply, Export]
    found, schemas = models_json_schema(
        [(model, "validation") for model in models],
        ref_template="#/components/schemas/{model}",
    )
    references: References = {model: reference for (model, _), reference in found.items()}
    paths: dict[str, dict[str, Any]] = {}
    for route in described:
        if route.function and route.request:
            schemas["$defs"][route.request.__name__]["additionalProperties"] = False
        paths.setdefault(route.path, {})[route.method.lower()] = _describe(route, references)
    return {
        "openapi": "3.1.0",
        "info": {"title": "Postbox", "version": "1"},
        # Relative to this document, so that it holds behind any stage prefix.
        "servers": [{"url": "."}],
        "paths": paths,
        "components": {
            "schemas": schemas["$defs"],
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


def _with_models(route: Route) -> Route:
    if not route.function:
        return route
    action = action_at(route.function)
    reply = Page[action.row] if action.row else action.reply  # type: ignore[name-defined]
    return route._replace(
        summary=action.function.__doc__ or "",
        request=action.model if route.method == "POST" else None,
        reply=None if reply is Response else reply,
        refusals=_ACTION_STATUSES,
    )


def _describe(route: Route, references: References) -> dict[str, Any]:
    def content(model: type[BaseModel] | None) -> dict[str, Any]:
        return {"application/json": {"schema": references[model]}} if model else _CSV

    statuses = route.refusals + (_GUARD_STATUSES if route.ability else ())
    statuses += _BODY_STATUSES if route.method == "POST" else ()
    replies = {200: content(route.reply)} | dict.fromkeys(statuses, content(ErrorReply))
    if route.function and action_at(route.function).row:
        replies |= {200: replies[200] | _CSV, 202: content(Export)}
    if route.reply is None:
        replies[303] = {}
    described = {
        "operationId": route.name or route.view.__name__,
        "summary": route.summary,
        "security": [{"token": [route.ability]}] if route.ability else [],
        "parameters": _parameters(route),
        "responses": {
            str(status): {"description": HTTPStatus(status).phrase, "content": replies[status]}
            for status in sorted(replies)
        },
    }
    if route.request:
        described["requestBody"] = {"required": True, "content": content(route.request)}
    return described


def _parameters(route: Route) -> list[dict[str, Any]]:
    action = action_at(route.function) if route.function else None
    in_path = action.id.json_schema() if action and action.id else {"type": "string"}
    parameters = [
        {"name": name, "in": "path", "required": True, "schema": in_path}
        for name in re.findall(r"{(\w+)}", route.path)
    ]
    if action and route.method == "GET":
        for model in filter(None, (action.model, action.row and Paging)):
            fields = model.model_json_schema()["properties"].items()
            parameters += [{"name": name, "in": "query", "schema": kind} for name, kind in fields]
    return parameters
