"""One request from a browser: where the pages are mounted, and who is signed in."""

from typing import Any, TypeVar
from urllib.parse import quote, urlencode

from chalice.app import Response
from pydantic import BaseModel
from werkzeug.http import dump_cookie, parse_cookie

from chalicelib.access.sessions import Session
from chalicelib.access.tokens import Ability
from chalicelib.access.viewers import Viewer
from chalicelib.actions.listing import Listing, Page
from chalicelib.core.refusals import validated
from chalicelib.web.bodies import query_values
from chalicelib.web.routes import Call

_M = TypeVar("_M", bound=BaseModel)

_COOKIE = "postbox_session"


class Visit:
    viewer: Viewer  # Set once it is admitted.

    def __init__(self, call: Call) -> None:
        self.call, self.rt, self.request = call, call.rt, call.request
        cookies = parse_cookie(self.request.headers.get("cookie", ""))
        self.session = Session(self.rt, cookies.get(_COOKIE, ""))
        self.query = query_values(self.request)
        # The path as the browser sent it has the stage or a domain's base path before the route.
        sent = [part for part in self.request.context["path"].split("/") if part]
        extra = len(sent) - len([part for part in self.request.path.split("/") if part])
        self.prefix = "".join(f"/{quote(part, safe='%')}" for part in sent[:extra])
        self.path = "".join(f"/{quote(part, safe='%:')}" for part in sent[extra + 1 :])

    def admit(self, ability: Ability | None) -> Viewer:
        self.viewer = self.session.admit(self.call.address, ability or "admin")
        return self.viewer

    @property
    def _is_https(self) -> bool:
        headers = self.request.headers
        # Origin tells of a proxy that ends TLS in front of `postbox serve`.
        return "https" in (
            headers.get("x-forwarded-proto"),
            headers.get("origin", "").split(":")[0],
        )

    @property
    def outside_address(self) -> str:
        """Where collectors reach the API."""
        scheme = "https" if self._is_https else "http"
        seen = f"{scheme}://{self.request.headers.get('host', '')}{self.prefix}"
        return (self.rt.settings.public_url or seen).rstrip("/")

    def url(self, path: str = "", /, **query: Any) -> str:
        """The link to a page, given by its path below /admin."""
        text = urlencode({k: v for k, v in query.items() if v not in (None, "", [])}, doseq=True)
        return f"{self.prefix}/admin{path}" + (f"?{text}" if text else "")

    def here(self, **changes: Any) -> str:
        """This page with other values, from its first row unless `after` is among them."""
        return self.url(self.path, **self.query | {"after": None} | changes)

    def query_as(self, model: type[_M]) -> _M:
        return validated(model, query_values(self.request, model))

    def page_of(self, listing: Listing[_M], size: int = 50) -> Page[_M]:
        return listing.page(self.query.get("after"), size)

    def own_page(self, link: str | None) -> str:
        """`link` if it leads to one of these pages, otherwise the overview."""
        root = self.url()
        if link and link.startswith((f"{root}/", f"{root}?")):
            return quote(link, safe="/?&=%:+", errors="replace")
        return root

    def redirect(self, link: str, cookie: str | None = None) -> Response:
        reply = Response("", {"Location": link, "Cache-Control": "no-store"}, 303)
        if cookie is not None:
            reply.headers["Set-Cookie"] = dump_cookie(
                _COOKIE,
                cookie,
                max_age=self.rt.settings.admin_session_hours * 3600 if cookie else 0,
                path=self.url(),
                secure=self._is_https,
                httponly=True,
                samesite="Lax",
                sync_expires=False,
            )
        return reply
