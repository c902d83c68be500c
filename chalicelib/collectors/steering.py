"""What an admin can do to the queue: pick jobs, put one first, cancel them."""

from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from pydantic import Field

from chalicelib.collectors.jobs import Priority, lock_queueing
from chalicelib.core.database import containing, scalar
from chalicelib.core.fields import Model, ShortText
from chalicelib.core.runtime import Runtime

# Jobs to a transaction. A long one would hold up the collectors that finish imports.
BATCH_SIZE = 5000

_HIGHEST = """
    select max((select max(priority) from collector_jobs where status = 'queued' and source = each))
    from unnest(enum_range(null::platform)) each
"""

_CANCEL = """
    update collector_jobs set status = 'cancelled', finished_at = %(now)s, lease_expires_at = null,
        error_code = 'cancelled', error_message = %(reason)s
    where id = any(array(
        select id from collector_jobs where finished_at is null and {which}
        limit {limit} for update))
"""


class JobSelection(Model):
    status: Literal["queued", "leased", "finished", "completed", "failed", "cancelled"] = "queued"
    platform: Literal["all", "instagram", "youtube"] = "all"
    collector: UUID | None = Field(None, description="The job's holder, or its last one.")
    error: ShortText | None = Field(None, description="Text in the error's code or message.")

    def conditions(self) -> list[str]:
        """SQL over collector_jobs, which needs `values`."""
        wanted = {
            "finished_at is not null": self.status not in ("queued", "leased"),
            "status = %(status)s": self.status != "finished",
            "source = %(platform)s": self.platform != "all",
            "collector_client_id = %(collector)s": self.collector,
            "(error_code ilike %(pattern)s or error_message ilike %(pattern)s)": self.error,
        }
        return [condition for condition, applies in wanted.items() if applies]

    @property
    def values(self) -> dict[str, Any]:
        return self.model_dump() | {"pattern": containing(self.error or "")}


def top_priority(rt: Runtime) -> int:
    """The priority that is leased next. Bonus jobs do not count: any later duty would pass."""
    highest: int | None = scalar(rt.db, _HIGHEST)
    return Priority.IMPORT if highest is None or highest < Priority.RETRY else highest + 1


def boost(rt: Runtime, job_id: UUID) -> int | None:
    """Return the job's new priority, or None unless it is queued."""
    priority: int | None = scalar(
        rt.db,
        "update collector_jobs set priority = %s, retry_at = null, excluded_collector_id = null"
        " where id = %s and status = 'queued' returning priority",
        [top_priority(rt), job_id],
    )
    return priority


def cancel(rt: Runtime, which: str, values: dict[str, Any], reason: str) -> int:
    """Cancel a batch of the open jobs that the SQL `which` picks. Their holders get 409."""
    with rt.db.transaction():
        lock_queueing(rt)
        query = _CANCEL.format(which=which, limit=BATCH_SIZE)
        values = values | {"now": rt.now(), "reason": reason}
        return rt.db.execute(query, values, prepare=False).rowcount


def cancel_selected(rt: Runtime, selection: JobSelection, asked_at: datetime) -> int:
    """Cancel a batch. Jobs that were queued after the admin asked are spared."""
    which = " and ".join([*selection.conditions(), "created_at <= %(asked_at)s"])
    return cancel(rt, which, selection.values | {"asked_at": asked_at}, "Cancelled by an admin.")
