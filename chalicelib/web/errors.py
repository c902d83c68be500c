"""Errors in Laravel's shape, with a stable code."""

import json
import logging

import psycopg
from chalice.app import Response
from pydantic import Field

from chalicelib.core.errors import PostboxError, Refusal, UsageError, describe
from chalicelib.core.fields import Model
from chalicelib.web.routes import json_reply
from chalicelib.work.request_faults import CAUSES, fault_of

log = logging.getLogger(__name__)

_RETRY_AFTER_SECONDS = 5

# The database is down, held up, failing over, or not migrated yet: all heal without a restart.
_UNAVAILABLE = (
    psycopg.OperationalError,
    psycopg.errors.ReadOnlySqlTransaction,
    psycopg.errors.UndefinedFunction,
    psycopg.errors.UndefinedTable,
)


class ErrorReply(Model):
    message: str
    code: str = Field(description="Stable; programs may rely on it.")
    errors: dict[str, list[str]] | None = Field(None, description="By field, on 422.")


def error_reply(error: Exception) -> Response:
    refusal = as_refusal(error)
    body: dict[str, object] = {"message": str(refusal), "code": refusal.code}
    if refusal.errors:
        body["errors"] = refusal.errors
    reply = json_reply(json.dumps(body), refusal.status)
    if refusal.retry_after is not None:
        reply.headers["Retry-After"] = str(refusal.retry_after)
    return reply


def as_refusal(error: Exception) -> Refusal:
    if isinstance(error, Refusal):
        return error
    if isinstance(error, UsageError):
        return Refusal(422, "validation_failed", describe(error))
    if isinstance(error, PostboxError):
        return Refusal(409, "not_possible", describe(error))
    if isinstance(error, _UNAVAILABLE):
        log.error("Database not available: %s", error)
        fault = fault_of(error)
        cause = CAUSES[fault] if fault else "The database is not available."
        message = f"{cause} Try again shortly."
        return Refusal(503, "database_unavailable", message, retry_after=_RETRY_AFTER_SECONDS)
    log.error("Request failed", exc_info=error)
    return Refusal(500, "server_error", "Server Error")
