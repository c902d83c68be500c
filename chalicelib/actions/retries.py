"""Queues failed and cancelled jobs again. The old job stays in the log."""

import time
from datetime import datetime
from typing import Any, NamedTuple
from uuid import UUID

from chalicelib.collectors import jobs, steering
from chalicelib.collectors.steering import JobSelection
from chalicelib.core.runtime import Runtime
from chalicelib.imports import items
from chalicelib.work.tasks import enqueue

_SECONDS_AT_ONCE = 10  # A request has 29.

# One job for each handle that an import still needs, or whose profile is tracked and unread since.
# An import's job may have no profile yet, which passes for a visible one.
_WORTH_RETRYING = """
    select distinct on (handle, source) job_id, profile_id, imported, exists (
        select from collector_jobs
        where handle = ended.handle and source = ended.source and finished_at is null offset 0)
    from (
        select job.id as job_id, job.handle, job.source, p.id as profile_id,
            job.id in (select job_id from items_ended_by(%(ids)s)) as imported,
            is_plannable(p) and is_unread_since(p, job.finished_at) as unread
        from collector_jobs job left join profile_by_key(job.source, job.handle) p on true
        where job.id = any(%(ids)s) and job.status in ('failed', 'cancelled') and is_visible(p)
    ) ended
    where imported or unread order by handle, source, imported desc
"""


class Retried(NamedTuple):
    queued: int
    joined: int  # Their import rows wait again, for a job that was open already.


class Progress(NamedTuple):
    jobs: int
    left_out: int
    goes_on: bool  # In a worker.


def retry(rt: Runtime, job_ids: list[UUID]) -> Retried:
    """The import items that these jobs had failed wait again."""
    with rt.db.transaction():
        jobs.lock_queueing(rt)
        rows = rt.db.execute(_WORTH_RETRYING, {"ids": job_ids}, prepare=False).fetchall()
        imports = [job for job, _, imported, is_open in rows if imported and not is_open]
        joining = [job for job, _, imported, is_open in rows if imported and is_open]
        profiles = [profile for _, profile, imported, is_open in rows if not (imported or is_open)]
        queued = jobs.queue_imported_again(rt, imports)
        queued += jobs.queue_profiles(rt, profiles, jobs.Priority.ROTATION)
        jobs.queue_imported_again(rt, joining)
        if imports or joining:
            items.reopen(rt, job_ids)
    return Retried(queued, len(joining))


def change_selected(
    rt: Runtime, selection: dict[str, Any], asked_at: str, after: tuple[str, int] = ("-infinity", 0)
) -> Progress:
    """Cancel the selected jobs if they are open, else retry them. A task does what time leaves."""
    chosen, asked = JobSelection.model_validate(selection), datetime.fromisoformat(asked_at)
    matched, changed, deadline = 0, 0, time.monotonic() + _SECONDS_AT_ONCE
    while True:
        if chosen.is_open:
            seen = steering.cancel_selected(rt, chosen, asked)
            changed += seen
        else:
            job_ids, after = steering.next_ended(rt, chosen, asked, after)
            seen = len(job_ids)
            changed += retry(rt, job_ids).queued
        matched += seen
        if seen < steering.BATCH_SIZE:
            return Progress(changed, matched - changed, goes_on=False)
        if time.monotonic() > deadline:
            rest = {"selection": selection, "asked_at": asked_at, "after": after}
            enqueue(rt, "admin", "change_selected_jobs", [rest])
            return Progress(changed, matched - changed, goes_on=True)
