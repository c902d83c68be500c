"""The OpenAPI document, generated from the routes and their pydantic models."""

import re
from collections.abc import Iterable
from http import HTTPStatus
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

from chalicelib.web.errors import ErrorReply
from chalicelib.web.routes import Route

_SCHEMAS = "#/components/schemas/"
_GUARD_STATUSES = (401, 403, 429, 503)
_BODY_STATUSES = (400, 413, 422)


def document(routes: Iterable[Route]) -> dict[str, Any]:
    described = [route for route in routes if route.reply]
    models = [m for route in described for m in (route.request, route.reply, ErrorReply) if m]
    _, schemas = models_json_schema(
        [(model, "validation") for model in models], ref_template=_SCHEMAS + "{model}"
    )
    paths: dict[str, dict[str, Any]] = {}
    for route in described:
        paths.setdefault(route.path, {})[route.method.lower()] = _operation(route)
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


def _content(model: type[BaseModel]) -> dict[str, Any]:
    return {"content": {"application/json": {"schema": {"$ref": _SCHEMAS + model.__name__}}}}


def _operation(route: Route) -> dict[str, Any]:
    assert route.reply is not None
    statuses = route.refusals + (_GUARD_STATUSES if route.ability else ())
    statuses += _BODY_STATUSES if route.method == "POST" else ()
    replies = {200: route.reply} | dict.fromkeys(sorted(statuses), ErrorReply)
    operation = {
        "operationId": route.view.__name__,
        "summary": route.summary,
        "security": [{"token": [route.ability]}] if route.ability else [],
        "parameters": [
            {"name": name, "in": "path", "required": True, "schema": {"type": "string"}}
            for name in re.findall(r"{(\w+)}", route.path)
        ],
        "responses": {
            str(status): {"description": HTTPStatus(status).phrase, **_content(model)}
            for status, model in replies.items()
        },
    }
    if route.request:
        operation["requestBody"] = {"required": True, **_content(route.request)}
    return operation
