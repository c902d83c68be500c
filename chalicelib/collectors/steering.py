"""What an admin can do to the queue: pick jobs, put one first, cancel them."""

from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from psycopg import sql
from pydantic import Field

from chalicelib.collectors.jobs import Priority, lock_queueing
from chalicelib.core.database import containing, scalar
from chalicelib.core.fields import Model, ShortText
from chalicelib.core.runtime import Runtime
from chalicelib.profiles.columns import Platform

# Jobs to a transaction. A long one would hold up the collectors that finish imports.
BATCH_SIZE = 5000

# A leased job counts too: if its lease runs out, it is back in line with its priority.
_HIGHEST = """
    select greatest(
        %s, (select max(priority) from collector_jobs where status = 'leased'),
        max((select max(priority) from collector_jobs where status = 'queued' and source = each)))
    from unnest(enum_range(null::platform)) each
"""

# A job's own code may be `attempts_exhausted`, or none by now, so its failures are searched too.
# The inner select hides their `id`.
_HAS_ERROR = """(error_code ilike %(pattern)s or error_message ilike %(pattern)s or exists (
    select from (select job_id, error_code, error_message from collector_failures) failure
    where job_id = id and (error_code ilike %(pattern)s or error_message ilike %(pattern)s)))
"""

_CANCEL = """
    update collector_jobs set status = 'cancelled', finished_at = %(now)s, lease_expires_at = null,
        error_code = 'cancelled', error_message = %(reason)s
    where id = any(%(ids)s) and finished_at is null
"""

# Jobs that were queued, or ended, after the admin asked are left out.
_LOCK_OPEN_BATCH = sql.SQL("""
    select id from collector_jobs
    where {selected} and finished_at is null and created_at <= %(asked_at)s
    limit %(limit)s for update
""")

_ENDED_BATCH = sql.SQL("""
    select id, finished_at, position from collector_jobs
    where {selected} and finished_at <= %(asked_at)s
      and (finished_at, position) > (%(after_time)s::timestamptz, %(after_position)s)
    order by finished_at, position limit %(limit)s
""")


class JobSelection(Model):
    status: Literal["queued", "leased", "finished", "completed", "failed", "cancelled"] = "queued"
    platform: Literal["all", Platform] = "all"
    collector: UUID | None = Field(None, description="The job's holder, or its last one.")
    error: ShortText | None = Field(
        None, description="Text in the code or message of any failure that the job has had."
    )

    @property
    def is_open(self) -> bool:
        return self.status in ("queued", "leased")

    def conditions(self) -> list[str]:
        """SQL over collector_jobs, which needs `values`."""
        possible = {
            "finished_at is not null": not self.is_open,
            "status = %(status)s": self.status != "finished",
            "source = %(platform)s": self.platform != "all",
            "collector_client_id = %(collector)s": self.collector,
            _HAS_ERROR: self.error,
        }
        return [condition for condition, applies in possible.items() if applies]

    @property
    def values(self) -> dict[str, Any]:
        return self.model_dump() | {"pattern": containing(self.error or "")}


def top_priority(rt: Runtime) -> int:
    """Above every open job, and above whatever planning or an import queues later."""
    return int(scalar(rt.db, _HIGHEST, [Priority.IMPORT.value])) + 1


def boost(rt: Runtime, job_id: UUID) -> int | None:
    """Return the job's new priority, or None unless it is queued."""
    priority: int | None = scalar(
        rt.db,
        "update collector_jobs set priority = %s, retry_at = null, excluded_collector_id = null,"
        " doubted_until = null"
        " where id = %s and status = 'queued' returning priority",
        [top_priority(rt), job_id],
    )
    return priority


def cancel_jobs(rt: Runtime, job_ids: list[UUID], reason: str) -> int:
    """Cancel those that are open, and return how many. Their holders get 409."""
    with rt.db.transaction():
        lock_queueing(rt)
        values = {"ids": job_ids, "now": rt.now(), "reason": reason}
        return rt.db.execute(_CANCEL, values, prepare=False).rowcount


def cancel_selected(rt: Runtime, selection: JobSelection, asked_at: datetime) -> int:
    """Cancel one batch."""
    with rt.db.transaction():
        lock_queueing(rt)
        batch = _select(rt, _LOCK_OPEN_BATCH, selection, asked_at=asked_at)
        return cancel_jobs(rt, [job_id for (job_id,) in batch], "Cancelled by an admin.")


def next_ended(
    rt: Runtime, selection: JobSelection, asked_at: datetime, after: tuple[str, int]
) -> tuple[list[UUID], tuple[str, int]]:
    """A batch of ended jobs, and the end time and position that the next batch comes after."""
    batch = _select(
        rt, _ENDED_BATCH, selection, asked_at=asked_at, after_time=after[0], after_position=after[1]
    )
    if not batch:
        return [], after
    _, finished_at, position = batch[-1]
    return [job_id for job_id, *_ in batch], (finished_at.isoformat(), position)


def _select(rt: Runtime, query: sql.SQL, selection: JobSelection, **values: Any) -> list[Any]:
    selected = sql.SQL(" and ").join(map(sql.SQL, selection.conditions()))
    values |= selection.values | {"limit": BATCH_SIZE}
    return rt.db.execute(query.format(selected=selected), values, prepare=False).fetchall()
