"""Makes the Chalice app from the routes."""

import json
import threading
from collections.abc import Callable

from chalice.app import Chalice, CORSConfig, Request, Response

from chalicelib.access.guard import Caller
from chalicelib.core import logs
from chalicelib.core.runtime import Runtime
from chalicelib.web import admin_routes, collector_api, status, websub
from chalicelib.web.errors import error_reply
from chalicelib.web.routes import Call, Route, json_reply
from chalicelib.work import request_faults

# Any origin: an extension's own differs by installation, and no cookie is involved.
CORS = CORSConfig(
    allow_origin="*",
    allow_headers=["Accept", "X-Requested-With"],
    expose_headers=["Retry-After", "X-RateLimit-Limit", "X-RateLimit-Remaining"],
    max_age=7200,
)


def _openapi(call: Call) -> Response:
    from chalicelib.web import openapi

    return json_reply(json.dumps(openapi.document(ROUTES)))


ROUTES = (
    *collector_api.ROUTES,
    *websub.ROUTES,
    *status.ROUTES,
    *admin_routes.ROUTES,
    Route("GET", "/openapi.json", _openapi, None, "This API's description", cors=True),
)


class _ThreadSafeChalice(Chalice):
    """Chalice keeps the request on the app, which the local server's threads share."""

    _thread = threading.local()

    @property
    def current_request(self) -> Request:
        request: Request = self._thread.request
        return request

    @current_request.setter
    def current_request(self, request: Request) -> None:
        self._thread.request = request


def create_app(runtime: Callable[[], Runtime]) -> Chalice:
    app = _ThreadSafeChalice("postbox", configure_logs=False)
    # Chalice goes by a reply's exact type, API Gateway by the first in a browser's Accept header.
    # Its own list is longer, and it walks the list three times a request.
    pictures = [f"image/{kind}" for kind in ("jpeg", "png", "webp", "gif", "avif", "heic", "*")]
    app.api.binary_types = ["multipart/form-data", "application/octet-stream", *pictures]

    def register(route: Route) -> None:
        def view(**path: str) -> Response:
            return _respond(Call(runtime(), app.current_request), route, path)

        view.__name__ = route.view.__name__
        cors = CORS if route.cors else None
        # Views judge the body, not its label: fetch() calls a JSON string text/plain.
        app.route(route.path, methods=[route.method], content_types=["*/*"], cors=cors)(view)

    for route in ROUTES:
        register(route)
    return app


def _respond(call: Call, route: Route, path: dict[str, str]) -> Response:
    """Errors are handled here, not in middleware, whose replies would lack the CORS headers."""
    rt, request, caller = call.rt, call.request, None
    logs.request_id.set(request.context.get("requestId"))
    try:
        rt.database.discard_if_dead()
        if route.ability and not route.by_cookie:
            caller = Caller(rt, request.headers.get("authorization"), call.address, route.ability)
            call.caller = caller
            if not route.guard_in_view:
                caller.run()
        try:
            reply = route.view(call, **path)
        finally:
            # The guard has the last word over a view that ended without it, as on a bad body.
            if caller and not caller.checked:
                caller.run()
    except Exception as error:
        reply = admin_routes.error_page(call, error) if route.by_cookie else error_reply(error)
        if reply.status_code >= 500:
            logs.emit_metrics(rt, ApiErrors=1)
        if fault := request_faults.fault_of(error):
            request_faults.note(rt, fault)
        if reply.status_code == 503:
            rt.database.close()  # After a failover it may be alive, but to the wrong server.
    if caller and caller.remaining is not None:
        reply.headers["X-RateLimit-Limit"] = str(rt.settings.collector_rate_limit_per_minute)
        reply.headers["X-RateLimit-Remaining"] = str(caller.remaining)
    return reply
