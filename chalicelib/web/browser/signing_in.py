"""Exchanges a token for a session."""

from chalice.app import Response

from chalicelib.access import audit, sessions
from chalicelib.access.guard import Caller
from chalicelib.access.viewers import admit
from chalicelib.core.errors import Refusal
from chalicelib.web.browser.forms import read_form, signed_form
from chalicelib.web.browser.rendering import render_plain
from chalicelib.web.browser.visits import Visit
from chalicelib.web.routes import Call, Route

_REASONS = {
    "unauthenticated": "This is not a token of this installation. Paste all of it.",
    "ability_missing": "This is a collector's token. Sign in with an admin or read token.",
}


def home(call: Call, route: Route) -> Response:
    visit = Visit(call)
    return visit.redirect(visit.url())


def sign_in_form(call: Call, route: Route) -> Response:
    visit = Visit(call)
    return render_plain(visit, "sign_in", problem=None, next=visit.query.get("next", ""))


def sign_in(call: Call, route: Route) -> Response:
    visit, form = Visit(call), read_form(call.request)
    destination = visit.own_page(form.get("next"))
    try:
        viewer = admit(Caller(call.rt, f"Bearer {form.get('token', '')}", call.address, "read"))
    except Refusal as refusal:
        problem = _REASONS.get(refusal.code, str(refusal))
        return render_plain(visit, "sign_in", refusal.status, problem=problem, next=destination)
    with call.rt.db.transaction():
        visit.session.end()
        secret = sessions.start(viewer)
        audit.conclude(viewer, audit.begin(viewer, "sign_in", None, {}), "Signed in.")
    return visit.redirect(destination, cookie=secret)


def sign_out(call: Call, route: Route) -> Response:
    visit = Visit(call)
    visit.admit(route.ability)
    signed_form(visit)
    visit.session.end()
    return visit.redirect(visit.url("/sign-in"), cookie="")
