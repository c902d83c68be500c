"""`/up_system`, for uptime monitors."""

from chalice.app import Response

from chalicelib.access.guard import Caller
from chalicelib.status.models import Check, StatusReply
from chalicelib.web.routes import Call, Route, json_reply


def up_system(call: Call) -> Response:
    from chalicelib.status.checks import run_checks  # Kept off the collectors' cold start.

    authorization = call.request.headers.get("authorization")
    if authorization:
        Caller(call.rt, authorization, call.address, "admin").run()
    # Without a database the first check raises, which is answered with 503 as on any route.
    checks = [*run_checks(call.rt), Check(name="database", state="ok", message="It answers.")]
    failing = any(check.state == "failing" for check in checks)
    status = StatusReply(
        status="failing" if failing else "ok", checks=checks if authorization else None
    )
    reply = json_reply(status.model_dump_json(exclude_none=True), 503 if failing else 200)
    reply.headers["Cache-Control"] = "no-store"
    return reply


_SUMMARY = "200 if the system is doing its work, otherwise 503"

ROUTES = (
    Route("GET", "/up_system", up_system, None, _SUMMARY, reply=StatusReply),
    Route("HEAD", "/up_system", up_system, None, _SUMMARY),
)
