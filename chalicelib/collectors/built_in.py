"""The queue as a reader inside Postbox uses it. It needs no token; every other rule holds."""

import json
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from chalicelib.access import clients
from chalicelib.collectors import suspension
from chalicelib.core.database import scalar
from chalicelib.core.runtime import Runtime

_GIVE_BACK = """
    update collector_jobs set
        status = 'queued', lease_expires_at = null, collector_client_id = null,
        attempts = attempts - (not is_retest)::integer,
        needs_browser_until = %(until)s, error_code = %(code)s, error_message = %(message)s
    where id = %(job)s and collector_client_id = %(client)s and lease_expires_at is not null
    returning is_retest
"""


class Lease(NamedTuple):
    client: UUID
    job: UUID
    handle: str


def lease(rt: Runtime, client: UUID, source: str) -> Lease | None:
    """The next job. A paused or suspended client is refused, as a browser would be."""
    leased = suspension.lease_after_review(rt, client, source)
    if leased is None:
        return None
    job = UUID(json.loads(leased)["id"])
    handle = scalar(rt.db, "select handle from collector_jobs where id = %s", [job])
    return Lease(client, job, handle)


def fail(rt: Runtime, held: Lease, code: str, message: str) -> None:
    """Costs the job an attempt, and counts against the reader's health."""
    values = [held.client, held.job, code, message, rt.settings.policy(), rt.now()]
    rt.db.execute("select fail_job(%s, %s, %s, %s, true, %s, %s)", values)


def give_back(rt: Runtime, held: Lease) -> None:
    """Put the job back in its place, at no attempt and no blame."""
    _give_back(rt, held, None, None, None)


def leave_to_browsers(rt: Runtime, held: Lease, until: datetime, reason: str) -> None:
    """Give the job back, and keep built-in readers from it."""
    _give_back(rt, held, until, "needs_browser", reason)


def _give_back(
    rt: Runtime, held: Lease, until: datetime | None, code: str | None, message: str | None
) -> None:
    values = held._asdict() | {"until": until, "code": code, "message": message}
    # Two commits, since everyone else locks a client before its jobs.
    if scalar(rt.db, _GIVE_BACK, values):
        clients.count_retest_leases(rt, held.client, -1)
