"""Makes the routes of the pages, the admin API and the read API from their declarations."""

import pkgutil
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from chalice.app import Response

from chalicelib.access.tokens import Ability
from chalicelib.web.declared import SUBJECTS
from chalicelib.web.declared.kinds import Page, Read
from chalicelib.web.routes import Call, Route

_JSON = "json_api:answer"


def load(path: str) -> Callable[..., Any]:
    loaded: Callable[..., Any] = pkgutil.resolve_name(f"chalicelib.{path}")
    return loaded


def error_page(call: Call, error: Exception) -> Response:
    reply: Response = load("web.browser.serving:error_page")(call, error)
    return reply


def _route(method: str, path: str, ability: Ability | None, server: str, **declared: Any) -> Route:
    """`server(call, route, id=...)` checks the caller and calls the route's function."""

    def view(call: Call, **variables: str) -> Response:
        reply: Response = load(f"web.{server}")(call, route, **variables)
        return reply

    by_cookie = server != _JSON
    route = Route(
        method, path, view, ability, "", guard_in_view=True, by_cookie=by_cookie, **declared
    )
    return route


def _read_routes(root: str, ability: Ability, reads: Iterable[Read]) -> Iterator[Route]:
    for name, path, action, csv_name in reads:
        declared = {"name": name, "function": action, "csv_name": csv_name}
        yield _route("GET", root + path, ability, _JSON, **declared)
        if csv_name:
            yield _route("GET", f"/admin/csv{path}", ability, "browser.downloads:csv", **declared)


def _page_routes(ability: Ability, pages: Iterable[Page]) -> Iterator[Route]:
    for path, page in pages:
        function = f"web.browser.{page}"
        yield _route("GET", f"/admin{path}", ability, "browser.serving:page", function=function)


def _routes() -> Iterator[Route]:
    for subject in SUBJECTS:
        yield from _read_routes("/api/v1", "read", subject.for_readers)
        yield from _read_routes("/api/admin", "admin", subject.for_admins)
        for name, path, action, in_steps in subject.changes:
            declared = {"name": name, "function": action, "in_steps": in_steps}
            yield _route("POST", f"/api/admin{path}", "admin", _JSON, **declared)
            yield _route("POST", f"/admin/do{path}", "admin", "browser.forms:submit", **declared)
        yield from _page_routes("read", subject.reader_pages)
        yield from _page_routes("admin", subject.admin_pages)
    yield _route("GET", "/", None, "browser.signing_in:home")
    yield _route("GET", "/admin/{id}", None, "browser.serving:no_such_page")
    yield _route("GET", "/admin/static/{id}", None, "browser.rendering:static_file")
    yield _route("GET", "/admin/sign-in", None, "browser.signing_in:sign_in_form")
    yield _route("POST", "/admin/sign-in", None, "browser.signing_in:sign_in")
    yield _route("POST", "/admin/sign-out", "read", "browser.signing_in:sign_out")


ROUTES = tuple(_routes())
