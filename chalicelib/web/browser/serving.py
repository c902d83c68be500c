"""Serves a page to a signed-in browser, or says why not."""

from contextlib import suppress
from http import HTTPStatus

from chalice.app import Response

from chalicelib.core.errors import Refusal
from chalicelib.web.admin_routes import load
from chalicelib.web.browser.forms import read_form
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


def no_such_page(call: Call, route: Route, id: str) -> Response:
    raise Refusal(404, "not_found", "There is no such page.")


def error_page(call: Call, error: Exception) -> Response:
    """It does not use the database, which may be the trouble."""
    refusal, visit = as_refusal(error), Visit(call)
    if refusal.status == 401:
        return visit.redirect(_sign_in_link(visit))
    title = HTTPStatus(refusal.status).phrase
    reply = render_plain(visit, "error", refusal.status, title=title, problem=str(refusal))
    if refusal.retry_after is not None:
        reply.headers["Retry-After"] = str(refusal.retry_after)
    return reply


def _sign_in_link(visit: Visit) -> str:
    """It leads back to the page that was asked for, or to the one whose form was not taken."""
    if not visit.path.startswith("/do/"):
        is_page = visit.request.method == "GET" and visit.path
        return visit.url("/sign-in", next=visit.here() if is_page else None)
    back = None
    with suppress(Refusal):
        back = read_form(visit.request).get("back")
    return visit.url("/sign-in", next=visit.own_page(back), unsent=1)
