"""What collectors have failed, whatever became of the job, and how long one is held back."""

from datetime import datetime, timedelta
from uuid import UUID

from pydantic import Field

from chalicelib.access.viewers import Viewer
from chalicelib.actions.jobs import Failure
from chalicelib.actions.listing import Query
from chalicelib.core.fields import Model

_FAILURES = "select *, collector_client_id as collector_id from collector_failures"

_FAILURE_DETAILS = """
    select page.*, (select name from collector_clients where id = page.collector_id) as collector,
        (select handle from collector_jobs where id = page.job_id) as handle
    from page
"""

_HOLDS = """
    select id, name, paused_at, suspended_at, retest_at, suspended_at + %(longest)s as ends_by
    from collector_clients
"""


class FailureFilter(Model):
    collector: UUID | None = None


class JobFailure(Failure):
    collector_id: UUID
    job_id: UUID
    handle: str | None = Field(description="Null once the job has left the log.")
    is_retest: bool


class Hold(Model):
    name: str
    paused_at: datetime | None
    suspended_at: datetime | None
    retest_at: datetime | None
    ends_by: datetime | None


def list_failures(viewer: Viewer, filters: FailureFilter) -> Query[JobFailure]:
    """List the failures that collectors reported, the newest first"""
    failures = Query(JobFailure, viewer.rt, _FAILURES, "id desc", details=_FAILURE_DETAILS)
    return failures.only(collector_id=filters.collector)


def hold_of(viewer: Viewer, id: UUID) -> Hold | None:
    longest = timedelta(hours=viewer.rt.settings.token_health_suspension_ttl_hours)
    holds = Query(Hold, viewer.rt, _HOLDS, "id", {"longest": longest})
    return next(iter(holds.only(id=id).first(1)), None)
