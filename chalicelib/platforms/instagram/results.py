"""Completing a job: its new state, the profile, the reading and the posts commit together."""

from typing import Any

from pydantic_core import to_json

from chalicelib.access.guard import Caller
from chalicelib.collectors import queue
from chalicelib.collectors.built_in import Lease
from chalicelib.core.database import scalar
from chalicelib.core.errors import Refusal
from chalicelib.core.runtime import Runtime
from chalicelib.platforms.instagram.models import SOURCE, CompleteRequest
from chalicelib.platforms.instagram.posts import check_posts

_COMPLETE = queue.reporting(
    "complete_instagram_job(client_id, %(job)s, %(handle)s, %(result)s, %(now)s, %(posts)s)"
)

_COMPLETE_BUILT_IN = """
    select complete_instagram_job(%(client)s, %(job)s, %(handle)s, %(result)s, %(now)s, %(posts)s)
"""


def complete(caller: Caller, job_id: str, request: CompleteRequest) -> tuple[str, str | None]:
    """Store a browser's result. Return it as stored, and the next job, both as JSON."""
    sent = request.result
    values = _to_store(caller.rt, sent.model_dump(exclude_unset=True), sent.posts)
    handle = sent.handle.strip().lstrip("@").lower()
    next_source = SOURCE if request.lease_next else None
    report = queue.report(caller, _COMPLETE, job_id, next_source, handle=handle, **values)
    if report.outcome == "invalid_result":
        message = "The result's handle is not the one that this job asks for."
        raise Refusal(422, "validation_failed", message, errors={"result.handle": [message]})
    return values["result"], report.next_job


def complete_built_in(rt: Runtime, held: Lease, result: dict[str, Any], posts: Any) -> bool:
    """Store the API reader's result. False if it no longer held the job."""
    values = held._asdict() | _to_store(rt, result, posts) | {"now": rt.now()}
    return bool(scalar(rt.db, _COMPLETE_BUILT_IN, values) == "completed")


def _to_store(rt: Runtime, result: dict[str, Any], posts: Any) -> dict[str, Any]:
    """Posts have a table of their own, so the job's result only counts them."""
    if posts is None:
        return {"result": to_json(result).decode(), "posts": None}
    checked = check_posts(posts, result["is_private"], rt.now())
    counts = {"posts_stored": checked.stored, "posts_skipped": checked.skipped}
    return {"result": to_json(result | counts).decode(), "posts": checked.json}
