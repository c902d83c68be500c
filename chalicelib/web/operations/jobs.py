"""The collectors' queue and its log."""

from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from pydantic import Field

from chalicelib.access.viewers import Viewer
from chalicelib.actions import retries
from chalicelib.collectors import steering
from chalicelib.collectors.steering import JobSelection
from chalicelib.core.errors import PostboxError
from chalicelib.core.fields import Model
from chalicelib.profiles.columns import PLATFORMS, Platform
from chalicelib.web.operations.calling import Done
from chalicelib.web.operations.listing import Query

_COLUMNS = """r.*, source as platform, collector_client_id as collector_id,
    (select name from collector_clients where id = collector_client_id) as collector"""

_DETAILS = """,
    (select id from social_profiles where platform = 'instagram' and handle = r.handle)
        as profile_id,
    array(
        select to_jsonb(f) || jsonb_build_object('collector', c.name)
        from collector_failures f join collector_clients c on c.id = f.collector_client_id
        where job_id = r.id order by f.id desc limit 100) as failures"""


class Job(Model):
    id: UUID
    platform: Platform
    handle: str
    job_type: Literal["watcher_import", "daily_scrape", "bonus_scrape"]
    status: Literal["queued", "leased", "completed", "failed", "cancelled"]
    priority: int
    attempts: int
    collector_id: UUID | None
    collector: str | None
    created_at: datetime
    lease_expires_at: datetime | None
    finished_at: datetime | None
    error_code: str | None
    error_message: str | None


class Failure(Model):
    failed_at: datetime
    collector: str
    error_code: str
    error_message: str | None


class JobDetail(Job):
    profile_id: int | None
    retry_at: datetime | None
    payload: dict[str, Any]
    result: dict[str, Any] | None
    failures: list[Failure]


class BulkChange(JobSelection):
    dry_run: bool = Field(False, description="Only count the jobs that match.")


class JobsToCancel(BulkChange):
    status: Literal["queued", "leased"] = Field()


class JobsToRetry(BulkChange):
    status: Literal["failed", "cancelled"] = Field()


class JobsChanged(Done):
    jobs: int
    goes_on: bool = Field(
        description="There were too many for one request; a worker does the rest."
    )


def list_jobs(viewer: Viewer, given: JobSelection) -> Query[Job]:
    """List open jobs in the order of leasing, or finished ones from the newest"""
    is_open = given.status in ("queued", "leased")
    order = "priority desc, position" if is_open else "finished_at desc, position desc"
    jobs = Query(
        Job, viewer.rt, "collector_jobs", order, given.conditions(), given.values, _COLUMNS
    )
    if given.status in ("queued", "failed", "cancelled"):
        jobs.parts = [f"source = '{platform}'" for platform in PLATFORMS]
    return jobs


def show_job(viewer: Viewer, id: UUID) -> JobDetail:
    """Show a job with its payload, result and failures"""
    jobs = Query(JobDetail, viewer.rt, "collector_jobs", "id", columns=_COLUMNS + _DETAILS)
    return jobs.only(id=id).one("job")


def boost_job(viewer: Viewer, id: UUID) -> Done:
    """Put a queued job first in line"""
    job = show_job(viewer, id)
    if (priority := steering.boost(viewer.rt, id)) is None:
        raise PostboxError("Only a queued job can be boosted.")
    return Done(message=f"@{job.handle} is next, with priority {priority}.")


def cancel_job(viewer: Viewer, id: UUID) -> Done:
    """Cancel an open job"""
    job = show_job(viewer, id)
    if not steering.cancel(viewer.rt, "id = %(id)s", {"id": id}, "Cancelled by an admin."):
        raise PostboxError("This job has already ended.")
    return Done(message=f"Cancelled the job for @{job.handle}.")


def retry_job(viewer: Viewer, id: UUID) -> Done:
    """Queue a failed or cancelled job again"""
    job = show_job(viewer, id)
    if job.status not in ("failed", "cancelled"):
        raise PostboxError("Only a failed or cancelled job can be retried.")
    if not retries.retry(viewer.rt, [id]):
        raise PostboxError(
            f"@{job.handle} is already queued, has been read since, or is untracked."
        )
    return Done(message=f"Queued @{job.handle} again.")


def cancel_jobs(viewer: Viewer, given: JobsToCancel) -> JobsChanged:
    """Cancel every open job that matches"""
    return _change_all(viewer, given, "Cancelled {:,} jobs.")


def retry_jobs(viewer: Viewer, given: JobsToRetry) -> JobsChanged:
    """Queue every failed or cancelled job that matches again, unless it is no longer needed"""
    return _change_all(viewer, given, "Queued {:,} jobs again.")


def _change_all(viewer: Viewer, given: BulkChange, message: str) -> JobsChanged:
    if given.dry_run:
        jobs = list_jobs(viewer, given).count()
        return JobsChanged(message=f"{jobs:,} jobs match.", jobs=jobs, goes_on=False)
    selection, now = given.model_dump(mode="json"), viewer.rt.now().isoformat()
    jobs, goes_on = retries.change_selected(viewer.rt, selection, now)
    rest = " A worker does the rest." if goes_on else ""
    return JobsChanged(message=message.format(jobs) + rest, jobs=jobs, goes_on=goes_on)
