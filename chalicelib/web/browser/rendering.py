"""Fills the templates. Everything is escaped, and the policy allows no inline script or style."""

import hashlib
from pathlib import Path
from typing import Any

import jinja2
from chalice.app import Response

from chalicelib.core.errors import Refusal
from chalicelib.web.browser.formats import FILTERS
from chalicelib.web.browser.visits import Visit
from chalicelib.web.routes import Call, Route

MAX_FORM_BYTES = 4 * 1024 * 1024  # In base64, that just fits into a Lambda's event.

_FOLDER = Path(__file__).parent
_TYPES = {".css": "text/css", ".js": "text/javascript"}
_STATIC = {path.name: path.read_text("utf-8") for path in sorted(_FOLDER.glob("static/*.*s"))}
_VERSION = hashlib.sha256("".join(_STATIC.values()).encode()).hexdigest()[:12]

HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self';"
    " img-src 'self' data:; connect-src 'self'; form-action 'self'; base-uri 'none';"
    " frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}

_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(_FOLDER / "templates"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters |= FILTERS
_TEMPLATES.globals |= {"version": _VERSION, "max_form_bytes": MAX_FORM_BYTES}


def render(visit: Visit, template: str, /, **values: Any) -> Response:
    """A page for someone who is signed in, with what has happened since their last one."""
    toasts = visit.session.take_new_alerts() if visit.viewer.is_admin else []
    if notice := visit.session.take_notice():
        toasts.insert(0, ("done", notice))
    return render_plain(visit, template, viewer=visit.viewer, toasts=toasts, **values)


def render_plain(visit: Visit, template: str, status: int = 200, /, **values: Any) -> Response:
    html = _TEMPLATES.get_template(f"{template}.html").render(
        values, visit=visit, url=visit.url, here=visit.here, now=visit.rt.now()
    )
    return Response(html, {"Content-Type": "text/html; charset=utf-8", **HEADERS}, status)


def static_file(call: Call, route: Route, id: str) -> Response:
    if id not in _STATIC:
        raise Refusal(404, "not_found", "There is no such file.")
    kind = f"{_TYPES[Path(id).suffix]}; charset=utf-8"
    # Its link carries a digest of the content.
    return Response(
        _STATIC[id], {**HEADERS, "Content-Type": kind, "Cache-Control": "max-age=31536000"}
    )
