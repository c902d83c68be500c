"""Holding a collector back, and letting it in again.

Each function locks the client's row first, as the guard does, so none of them races a request.
"""

import math
from datetime import timedelta
from uuid import UUID

from chalicelib.access import clients
from chalicelib.collectors.jobs import lock_queueing
from chalicelib.core.database import scalar
from chalicelib.core.errors import Refusal
from chalicelib.core.runtime import Runtime
from chalicelib.work.alerts import clear_alert, raise_alert

# A dead profile says nothing about the collector, so its lease is given again.
_ROUND = """
    select paused_at, suspended_at, retest_at,
        retest_leases - (
            select count(*) from collector_failures
            where failed_at >= retest_at and collector_client_id = c.id and is_retest
              and error_code = 'not_found' and is_about_profile),
        (select count(*) from collector_jobs
         where finished_at >= retest_at and collector_client_id = c.id and is_retest
           and status = 'completed' and error_code is null),
        exists (
            select from collector_jobs
            where status = 'leased' and lease_expires_at > %(now)s and collector_client_id = c.id)
    from collector_clients c where id = %(client)s
"""


def alert_key(client: UUID) -> str:
    return f"collector:{client}"


def suspend(rt: Runtime, client: UUID, reason: str) -> None:
    with rt.db.transaction():
        clients.suspend(rt, client, rt.now() + _retest_wait(rt))
        requeue_held_jobs(rt, client)
        raise_alert(rt, alert_key(client), "critical", reason)


def pause(rt: Runtime, client: UUID) -> None:
    with rt.db.transaction():
        clients.pause(rt, client)
        requeue_held_jobs(rt, client)


def reinstate(rt: Runtime, client: UUID) -> None:
    """End a pause or a suspension, with a fresh window."""
    with rt.db.transaction():
        clients.reinstate(rt, client)
        clear_alert(rt, alert_key(client))


def review(rt: Runtime, client: UUID) -> str:
    """Move a suspension on. Return "free", "retest" if a test lease is open, or why it is not."""
    settings, now = rt.settings, rt.now()
    with rt.db.transaction():
        clients.lock(rt, client)
        (state,) = rt.db.execute(_ROUND, {"client": client, "now": now})
        paused_at, suspended_at, retest_at, leases, successes, still_working = state
        if paused_at is not None:
            return "paused"
        if suspended_at is None:
            return "free"
        tests = settings.token_health_retest_job_count
        needed = math.ceil(round(tests * settings.token_health_retest_success_threshold, 9))
        expired = now - suspended_at >= timedelta(hours=settings.token_health_suspension_ttl_hours)
        if expired or (now >= retest_at and successes >= needed):
            reinstate(rt, client)
            return "free"
        if now >= retest_at and leases < tests:
            return "retest"
        if now >= retest_at and not still_working:
            clients.schedule_retests(rt, client, now + _retest_wait(rt))
        return "suspended"


def lease_after_review(rt: Runtime, client: UUID, source: str) -> str | None:
    """Lease a job for a client that may be held back: a re-test, or a refusal if it still is."""
    settings = rt.settings
    with rt.db.transaction():
        state = review(rt, client)
        if state in ("free", "retest"):
            terms = [settings.collector_lease_seconds, settings.collector_max_attempts, rt.now()]
            query = "select lease_job(%s, %s, %s, %s, %s)"
            job: str | None = scalar(rt.db, query, [client, source, *terms])
            if job is not None and state == "retest":
                _mark_as_retest(rt, client, job)
            return job
    wait = settings.token_health_retest_wait_seconds
    raise Refusal(429, "collector_suspended", f"This collector is {state}.", retry_after=wait)


def _mark_as_retest(rt: Runtime, client: UUID, job: str) -> None:
    rt.db.execute(
        "update collector_jobs set is_retest = true, attempts = attempts - 1"
        " where id = (%s::json ->> 'id')::uuid",
        [job],
    )
    clients.count_retest_leases(rt, client, 1)


def requeue_held_jobs(rt: Runtime, client: UUID) -> int:
    """At no cost of an attempt. Lock the client first."""
    lock_queueing(rt)
    return rt.db.execute(
        "update collector_jobs set status = 'queued', lease_expires_at = null,"
        " collector_client_id = null, attempts = attempts - (not is_retest)::integer"
        " where status = 'leased' and collector_client_id = %s",
        [client],
    ).rowcount


def _retest_wait(rt: Runtime) -> timedelta:
    return timedelta(seconds=rt.settings.token_health_retest_wait_seconds)
