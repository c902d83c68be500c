"""What a collector can do with the queue. Jobs travel as JSON text, as Postgres wrote them."""

import re
from typing import Any, NamedTuple

from psycopg import sql

from chalicelib.access.guard import Caller, guarded
from chalicelib.collectors import suspension
from chalicelib.collectors.models import FailRequest
from chalicelib.core.errors import Refusal

_JOB_ID = re.compile(r"[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}")
_PROFILE_IS_GONE = re.compile("not found|http 404|status 404", re.IGNORECASE)
_STORED_MESSAGE_LENGTH = 2000

_REFUSALS = {
    "job_not_found": (404, "There is no such job."),
    "already_completed": (409, "Your result for this job is already stored."),
    "lease_expired": (409, "Your lease on this job has expired."),
    "not_lease_holder": (409, "This job is not leased to you."),
}


_LEASE_JOB = sql.SQL(
    "lease_job(client_id, %(source)s, %(lease_seconds)s, %(max_attempts)s, %(now)s)"
)
_LEASE_NEXT = sql.SQL("""
    case when %(lease_next)s and not held_back and outcome in ('completed', 'queued', 'failed')
    then {} end""").format(_LEASE_JOB)


def reporting(work: str) -> str:
    """A guarded statement for `work`, which ends a lease, followed by the optional next lease."""
    return guarded(sql.SQL(work), then=_LEASE_NEXT)


_LEASE = guarded(
    sql.SQL("case when not held_back then {} end").format(_LEASE_JOB),
    then=sql.SQL("case when held_back then client_id end"),
)
_REJECT = reporting("reject_result(client_id, %(job)s, %(reason)s, %(now)s)")
_FAIL = reporting(
    "fail_job(client_id, %(job)s, %(code)s, %(message)s, %(retry)s, %(policy)s, %(now)s)"
)
# Each count has a partial index of its own; grouping one scan by status is twice as slow.
_STATS = guarded(
    sql.SQL("""(
    select json_object_agg(platform, json_build_array(
        (select count(*) from collector_jobs where status = 'queued' and source = platform),
        (select count(*) from collector_jobs where status = 'leased' and source = platform)))
    from unnest(enum_range(null::platform)) platform)""")
)


class Report(NamedTuple):
    outcome: str
    next_job: str | None


def _lease_terms(caller: Caller) -> dict[str, Any]:
    settings = caller.rt.settings
    return {
        "lease_seconds": settings.collector_lease_seconds,
        "max_attempts": settings.collector_max_attempts,
    }


def lease(caller: Caller, source: str) -> str | None:
    job, held_back_client = caller.run(_LEASE, source=source, **_lease_terms(caller))
    if held_back_client is not None:
        return suspension.lease_after_review(caller.rt, held_back_client, source)
    return None if job is None else str(job)


def report(
    caller: Caller, statement: str, job_id: str, next_source: str | None, **values: Any
) -> Report:
    """Run a reporting() statement, and refuse unless the caller held the job.

    With a `next_source`, the statement also leases the next job of that platform.
    """
    job = job_id if _JOB_ID.fullmatch(job_id) else None
    values |= _lease_terms(caller) | {"lease_next": next_source is not None, "source": next_source}
    answer = Report(*caller.run(statement, job=job, **values))
    if answer.outcome in _REFUSALS:
        status, message = _REFUSALS[answer.outcome]
        raise Refusal(status, answer.outcome, message)
    return answer


def reject_result(caller: Caller, job_id: str, reason: str) -> None:
    report(caller, _REJECT, job_id, None, reason=reason[:_STORED_MESSAGE_LENGTH])


def fail(caller: Caller, job_id: str, failure: FailRequest, source: str) -> Report:
    code = failure.error_code.lower()
    if code == "profile_not_found":
        code = "not_found"
    message = failure.error_message
    final = code in ("not_found", "rate_limited") or _PROFILE_IS_GONE.search(message or "")
    return report(
        caller,
        _FAIL,
        job_id,
        source if failure.lease_next else None,
        code=code,
        message=message and message[:_STORED_MESSAGE_LENGTH],
        retry=not final,
        policy=caller.rt.settings.policy(),
    )


def stats(caller: Caller) -> dict[str, dict[str, int]]:
    counts = caller.run(_STATS)[0]
    return {
        source: {"queued": queued, "leased": leased, "total": queued + leased}
        for source, (queued, leased) in counts.items()
    }
