"""Queues failed and cancelled jobs again. The old job stays in the log."""

import time
from datetime import datetime
from typing import Any, NamedTuple
from uuid import UUID

from chalicelib.collectors import steering
from chalicelib.collectors.jobs import DAILY_PAYLOAD, Priority, lock_queueing, queue_jobs
from chalicelib.collectors.steering import JobSelection
from chalicelib.core.database import lock_until_commit
from chalicelib.core.runtime import Runtime
from chalicelib.profiles.columns import PLANNABLE
from chalicelib.work.tasks import enqueue

_SECONDS_AT_ONCE = 10  # A request has 29.

_NEXT_BATCH = """
    select id, finished_at, position from collector_jobs
    where {which} and finished_at <= %(asked_at)s
      and (finished_at, position) > (%(ended)s::timestamptz, %(position)s)
    order by finished_at, position limit {limit}
"""

# The import items that the job `j` failed or deferred, as `item`.
_ITS_ITEMS = """
    j.awaited and item.reference = j.handle and item.platform = j.source
    and item.error_code = j.error_code and exists (
        select from import_runs run where run.id = item.run_id and run.created_at <= j.finished_at
          and (run.finished_at < j.finished_at) is not true)
"""

# Worth a new job: an import still wants it, or the profile is tracked and unread since.
_WANTED = f"""
    select distinct on (handle) handle,
        case when imported then 'watcher_import' else 'daily_scrape' end as job_type,
        case when imported then {Priority.IMPORT:d} else {Priority.ROTATION:d} end as priority,
        imported as awaited,
        case when imported and job_type = 'watcher_import' then payload else {DAILY_PAYLOAD}
        end as payload
    from (
        select j.handle, j.job_type, j.payload, p.id,
            {PLANNABLE} and (p.last_scraped_at >= j.finished_at) is not true as unread,
            exists (select from import_items item where status = 'failed' and {_ITS_ITEMS})
            or exists (select from import_items item where status = 'deferred' and {_ITS_ITEMS})
                as imported
        from collector_jobs j
        left join social_profiles p on p.platform = 'instagram' and p.handle = j.handle
        where j.id = any(%(ids)s) and j.status in ('failed', 'cancelled')
          and p.blocked_at is null and p.sanitized_at is null
    ) ended
    where imported or unread order by handle, imported desc
"""

_REOPEN_ITEMS = f"""
    with reopened as (
        update import_items item set status = 'waiting', error_code = null, error_message = null
        from collector_jobs j
        where j.id = any(%(ids)s) and item.status = %(status)s and {_ITS_ITEMS} and exists (
            select from collector_jobs
            where handle = j.handle and source = j.source and finished_at is null and awaited)
        returning run_id
    )
    update import_runs set failed = failed - items, finished_at = null
    from (select run_id, count(*) as items from reopened group by run_id) counted
    where id = run_id and %(status)s = 'failed'::import_item_status
"""


class Progress(NamedTuple):
    jobs: int
    goes_on: bool  # In a worker.


def retry(rt: Runtime, job_ids: list[UUID]) -> int:
    """Return the number of jobs queued. The import items that they had failed wait again."""
    with rt.db.transaction():
        lock_queueing(rt)
        queued = queue_jobs(rt, _WANTED, {"ids": job_ids})
        lock_until_commit(rt.db, "import settling")
        for status in ("failed", "deferred"):
            rt.db.execute(_REOPEN_ITEMS, {"ids": job_ids, "status": status}, prepare=False)
    return queued


def change_selected(
    rt: Runtime, selection: dict[str, Any], asked_at: str, after: tuple[str, int] = ("-infinity", 0)
) -> Progress:
    """Cancel the selected jobs if they are open, else retry them. A task does what time leaves."""
    chosen, asked = JobSelection.model_validate(selection), datetime.fromisoformat(asked_at)
    jobs, deadline = 0, time.monotonic() + _SECONDS_AT_ONCE
    while True:
        if chosen.status in ("queued", "leased"):
            changed = seen = steering.cancel_selected(rt, chosen, asked)
        else:
            which = " and ".join(chosen.conditions())
            query = _NEXT_BATCH.format(which=which, limit=steering.BATCH_SIZE)
            values = chosen.values | {"asked_at": asked, "ended": after[0], "position": after[1]}
            batch = rt.db.execute(query, values, prepare=False).fetchall()
            changed, seen = retry(rt, [row[0] for row in batch]), len(batch)
            after = (batch[-1][1].isoformat(), batch[-1][2]) if batch else after
        jobs += changed
        if seen < steering.BATCH_SIZE:
            return Progress(jobs, goes_on=False)
        if time.monotonic() > deadline:
            rest = {"selection": selection, "asked_at": asked_at, "after": after}
            enqueue(rt, "admin", "change_selected_jobs", [rest])
            return Progress(jobs, goes_on=True)
