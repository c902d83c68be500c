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
from chalicelib.platforms.links import Link, find_links
from chalicelib.profiles.doubts import doubt_limits

_COMPLETE = queue.reporting(
    "complete_instagram_job(client_id, %(job)s, %(handle)s, %(result)s, %(now)s, %(posts)s,"
    " %(linked_handle)s, %(limits)s)"
)

_COMPLETE_BUILT_IN = """
    select complete_instagram_job(%(client)s, %(job)s, %(handle)s, %(result)s, %(now)s, %(posts)s,
        %(linked_handle)s, %(limits)s)
"""


def complete(caller: Caller, job_id: str, request: CompleteRequest) -> tuple[str, str | None]:
    """Store a browser's result. Return it as stored, and the next job, both as JSON."""
    sent = request.result
    handle = sent.handle.strip().lstrip("@").lower()
    values = _to_store(caller.rt, sent.model_dump(exclude_unset=True), sent.posts)
    values |= _to_judge(caller.rt, handle, sent.canonical_url)
    next_source = SOURCE if request.lease_next else None
    report = queue.report(caller, _COMPLETE, job_id, next_source, handle=handle, **values)
    if report.outcome == "invalid_result":
        message = "The result's handle is not the one that this job asks for."
        raise Refusal(422, "validation_failed", message, errors={"result.handle": [message]})
    return values["result"], report.next_job


def complete_built_in(rt: Runtime, held: Lease, result: dict[str, Any], posts: Any) -> bool:
    """Store the API reader's result. False if it no longer held the job."""
    values = held._asdict() | _to_store(rt, result, posts) | {"now": rt.now()}
    values |= _to_judge(rt, held.handle, result["canonical_url"])
    return bool(scalar(rt.db, _COMPLETE_BUILT_IN, values) == "completed")


def _to_judge(rt: Runtime, handle: str, link: str) -> dict[str, Any]:
    limits = doubt_limits(rt.settings)
    return {"linked_handle": _other_handle(link, handle), "limits": to_json(limits).decode()}


def _other_handle(link: str, handle: str) -> str | None:
    """The handle that the link names, unless it is this one. Many links name none at all."""
    if link == f"https://www.instagram.com/{handle}/":  # The usual form needs no parsing.
        return None
    named = (found.reference for found in find_links(link) if isinstance(found, Link))
    return next((other for other in named if other != handle), None)


def _to_store(rt: Runtime, result: dict[str, Any], posts: Any) -> dict[str, Any]:
    """Posts have a table of their own, so the job's result only counts them."""
    if posts is None:
        return {"result": to_json(result).decode(), "posts": None}
    checked = check_posts(posts, result["is_private"], rt.now())
    counts = {"posts_stored": checked.stored, "posts_skipped": checked.skipped}
    return {"result": to_json(result | counts).decode(), "posts": checked.json}
