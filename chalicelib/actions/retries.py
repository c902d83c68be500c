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
    select distinct on (handle, source) job_id, profile_id, imported from (
        select job.id as job_id, job.handle, job.source, p.id as profile_id,
            job.id in (select job_id from items_ended_by(%(ids)s)) as imported,
            is_plannable(p) and is_unread_since(p, job.finished_at) as unread
        from collector_jobs job left join profile_by_key(job.source, job.handle) p on true
        where job.id = any(%(ids)s) and job.status in ('failed', 'cancelled') and is_visible(p)
    ) ended
    where imported or unread order by handle, source, imported desc
"""


class Progress(NamedTuple):
    jobs: int
    goes_on: bool  # In a worker.


def retry(rt: Runtime, job_ids: list[UUID]) -> int:
    """Return the number of jobs queued. The import items that they had failed wait again."""
    with rt.db.transaction():
        jobs.lock_queueing(rt)
        rows = rt.db.execute(_WORTH_RETRYING, {"ids": job_ids}, prepare=False).fetchall()
        import_jobs = [job_id for job_id, _, imported in rows if imported]
        profile_ids = [profile_id for _, profile_id, imported in rows if not imported]
        queued = jobs.queue_imported_again(rt, import_jobs)
        queued += jobs.queue_profiles(rt, profile_ids, jobs.Priority.ROTATION)
        if import_jobs:
            items.reopen(rt, job_ids)
    return queued


def change_selected(
    rt: Runtime, selection: dict[str, Any], asked_at: str, after: tuple[str, int] = ("-infinity", 0)
) -> Progress:
    """Cancel the selected jobs if they are open, else retry them. A task does what time leaves."""
    chosen, asked = JobSelection.model_validate(selection), datetime.fromisoformat(asked_at)
    changed, deadline = 0, time.monotonic() + _SECONDS_AT_ONCE
    while True:
        if chosen.is_open:
            seen = steering.cancel_selected(rt, chosen, asked)
            changed += seen
        else:
            job_ids, after = steering.next_ended(rt, chosen, asked, after)
            seen = len(job_ids)
            changed += retry(rt, job_ids)
        if seen < steering.BATCH_SIZE:
            return Progress(changed, goes_on=False)
        if time.monotonic() > deadline:
            rest = {"selection": selection, "asked_at": asked_at, "after": after}
            enqueue(rt, "admin", "change_selected_jobs", [rest])
            return Progress(changed, goes_on=True)
