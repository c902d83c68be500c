"""`/up_system`, for uptime monitors."""

from typing import Literal

from chalice.app import Response
from pydantic import Field

from chalicelib.access.guard import Caller
from chalicelib.core.fields import Model
from chalicelib.web.routes import Call, Route, json_reply


class Check(Model):
    name: str
    state: Literal["ok", "warning", "failing"]
    message: str


class StatusReply(Model):
    status: Literal["ok", "failing"]
    checks: list[Check] | None = Field(None, description="Only with an admin token.")


def up_system(call: Call) -> Response:
    from chalicelib.commands.status import run_checks  # Kept off the collectors' cold start.

    authorization = call.request.headers.get("authorization")
    if authorization:
        Caller(call.rt, authorization, call.address, "admin").run()
    # Without a database the first check raises, which is answered with 503 as on any route.
    checks = [Check(**check._asdict()) for check in run_checks(call.rt)]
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
