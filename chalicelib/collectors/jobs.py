"""Putting jobs into the queue."""

from enum import IntEnum
from typing import Any

from chalicelib.core.database import lock_until_commit
from chalicelib.core.runtime import Runtime


class Priority(IntEnum):
    IMPORT = 30
    URGENT = 20  # Leaders, candidates and overdue profiles.
    ROTATION = 10
    RETRY = 0


# SQL for the address that a collector opens; needs a column `handle` in scope.
INPUT_URL = "'https://www.instagram.com/' || handle || '/'"

# SQL for a daily scrape's payload; needs the profile's `id` and `handle` in scope.
DAILY_PAYLOAD = f"""jsonb_build_object(
    'job_type', 'daily_scrape', 'social_profile_id', id, 'input_url', {INPUT_URL})"""

_QUEUE = """
    insert into collector_jobs as job
        (created_at, source, handle, job_type, priority, awaited, payload)
    select %(now)s, 'instagram', handle, job_type::job_type, priority, awaited, payload
    from ({wanted}) wanted
    on conflict (handle, source) where finished_at is null do update set
        priority = greatest(job.priority, excluded.priority),
        awaited = job.awaited or excluded.awaited,
        job_type = case job.job_type when 'bonus_scrape' then excluded.job_type
            else job.job_type end,
        payload = case job.job_type when 'bonus_scrape' then excluded.payload else job.payload end
    where job.priority < excluded.priority or excluded.awaited > job.awaited
        or job.job_type = 'bonus_scrape' and excluded.job_type <> 'bonus_scrape'
"""


def queue_jobs(rt: Runtime, wanted: str, parameters: dict[str, Any]) -> int:
    """Queue a job for each row of the query `wanted`, in its order; return the jobs changed.

    Its columns are handle (distinct), job_type, priority, awaited and payload. A handle's open job
    is reused: its priority rises, and bonus work turns into duty.
    """
    with rt.db.transaction():
        lock_queueing(rt)
        return rt.db.execute(_QUEUE.format(wanted=wanted), parameters | {"now": rt.now()}).rowcount


def lock_queueing(rt: Runtime) -> None:
    """One transaction writes many jobs at a time: two would lock rows in differing orders."""
    lock_until_commit(rt.db, "queueing")
