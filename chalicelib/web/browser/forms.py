"""Takes a form, if it comes from one of these pages, and makes its change."""

import hmac
import io
from typing import Any

from chalice.app import Request, Response
from werkzeug.exceptions import RequestEntityTooLarge
from werkzeug.formparser import FormDataParser
from werkzeug.http import parse_options_header

from chalicelib.actions.identity import HandleTaken
from chalicelib.actions.tokens import IssuedToken
from chalicelib.commands.catalogue import Requested
from chalicelib.core.errors import Refusal
from chalicelib.web.bodies import too_large
from chalicelib.web.browser.import_pages import submit_import
from chalicelib.web.browser.rendering import MAX_FORM_BYTES, render
from chalicelib.web.browser.visits import Visit
from chalicelib.web.calling import make_change
from chalicelib.web.routes import Call, Route

_FORGED = "This form is not from this sign-in. Reload the page and send it again."


def read_form(request: Request) -> dict[str, Any]:
    """Text by name, and an upload as `file`. `options.x` goes into the dictionary `options`."""
    if _is_from_another_site(request):
        raise Refusal(403, "forged_form", _FORGED)
    raw = request.raw_body
    body = raw.encode() if isinstance(raw, str) else raw
    if len(body) > MAX_FORM_BYTES:
        raise too_large(MAX_FORM_BYTES)
    kind, options = parse_options_header(request.headers.get("content-type"))
    try:
        parser = FormDataParser(max_form_parts=1100)  # One for each column of a list.
        _, fields, files = parser.parse(io.BytesIO(body), kind, len(body), options)
    except RequestEntityTooLarge:
        raise Refusal(413, "body_too_large", "The form has too many fields.") from None
    form: dict[str, Any] = {"options": {}}
    for name, value in fields.items():
        # A pasted list keeps its empty lines, so that line numbers hold.
        text = value if name == "text" else value.strip()
        if not name.startswith("options"):
            if text or name == "allowed_ips":  # An emptied allow-list is a change.
                form[name] = text
        elif text:
            form["options"][name.removeprefix("options.")] = text
    if "file" in files:
        with files["file"].stream as upload:
            form["file"] = upload.read()
    return form


def _is_from_another_site(request: Request) -> bool:
    """By what browsers tell. It also covers the sign-in form, which has no session yet."""
    if site := request.headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    origin = request.headers.get("origin")
    return origin is not None and origin.partition("://")[2] != request.headers.get("host")


def signed_form(visit: Visit) -> dict[str, Any]:
    form = read_form(visit.request)
    if not hmac.compare_digest(form.get("csrf", "").encode(), visit.session.csrf_token.encode()):
        raise Refusal(403, "forged_form", _FORGED)
    return form


def submit(call: Call, route: Route, id: str | None = None) -> Response:
    visit = Visit(call)
    viewer = visit.admit(route.ability)
    form = signed_form(visit)
    if route.name == "import_profiles":
        return submit_import(visit, route, form)
    try:
        done = make_change(viewer, route, id, form)
    except HandleTaken as taken:
        return render(visit, "merge_offer", taken=taken)
    destination = visit.own_page(form.get("back"))
    match done:
        case IssuedToken():  # Shown in this reply and stored nowhere.
            return render(visit, "new_token", issued=done)
        case Requested():
            destination = visit.url(f"/command-requests/{done.id}")
    visit.session.leave_notice(done.message)
    return visit.redirect(destination)
