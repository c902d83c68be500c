"""Completing a job: its new state, the profile and the reading commit together."""

from chalicelib.access.guard import Caller
from chalicelib.collectors import queue
from chalicelib.core.errors import Refusal
from chalicelib.platforms.instagram.models import CompleteRequest

_COMPLETE = queue.reporting(
    "complete_instagram_job(client_id, %(job)s, %(handle)s, %(result)s, %(now)s)"
)


def complete(caller: Caller, job_id: str, request: CompleteRequest) -> tuple[str, str | None]:
    """Store the result. Return it and the next job, both as JSON."""
    result = request.result.model_dump_json(exclude_unset=True)
    handle = request.result.handle.strip().lstrip("@").lower()
    report = queue.report(
        caller, _COMPLETE, job_id, request.lease_next, handle=handle, result=result
    )
    if report.outcome == "invalid_result":
        message = "The result's handle is not the one that this job asks for."
        raise Refusal(422, "validation_failed", message, errors={"result.handle": [message]})
    return result, report.next_job
