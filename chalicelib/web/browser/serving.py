"""Serves a page to a signed-in browser, or says why not."""

from http import HTTPStatus

from chalice.app import Response

from chalicelib.web.admin_routes import load
from chalicelib.web.browser.rendering import render_plain
from chalicelib.web.browser.visits import Visit
from chalicelib.web.calling import action_at
from chalicelib.web.errors import as_refusal
from chalicelib.web.routes import Call, Route


def page(call: Call, route: Route, id: str | None = None) -> Response:
    visit = Visit(call)
    visit.admit(route.ability)
    reply: Response = load(route.function)(visit, **action_at(route.function).arguments(id, None))
    return reply


def error_page(call: Call, error: Exception) -> Response:
    """It does not use the database, which may be the trouble."""
    refusal, visit = as_refusal(error), Visit(call)
    if refusal.status == 401:
        destination = visit.here() if call.request.method == "GET" and visit.path else None
        return visit.redirect(visit.url("/sign-in", next=destination))
    title = HTTPStatus(refusal.status).phrase
    reply = render_plain(visit, "error", refusal.status, title=title, problem=str(refusal))
    if refusal.retry_after is not None:
        reply.headers["Retry-After"] = str(refusal.retry_after)
    return reply
