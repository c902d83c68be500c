"""The collectors' queue and its log."""

from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from pydantic import Field

from chalicelib.access.viewers import Viewer
from chalicelib.actions import retries
from chalicelib.actions.listing import Query
from chalicelib.actions.models import Done
from chalicelib.collectors import steering
from chalicelib.collectors.steering import JobSelection
from chalicelib.core.errors import PostboxError
from chalicelib.core.fields import Model
from chalicelib.core.plurals import counted
from chalicelib.profiles.columns import PLATFORMS, Platform

_JOBS = "select *, source as platform, collector_client_id as collector_id from collector_jobs"

_NOT_NEEDED = "already queued, read since, or no longer tracked"

_JOB_DETAILS = """
    select page.*,
        (select name from collector_clients where id = page.collector_id) as collector,
        (select id from social_profiles where platform = page.platform and handle = page.handle)
            as profile_id,
        array(select distinct error_code from collector_failures where job_id = page.id order by 1)
            as failed_with,
        array(
            select to_jsonb(f) || jsonb_build_object('collector', c.name)
            from collector_failures f join collector_clients c on c.id = f.collector_client_id
            where job_id = page.id order by f.id desc limit 100) as failures
    from page
"""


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
    failed_with: list[str] = Field(description="Every code that collectors have failed it with.")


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


def list_jobs(viewer: Viewer, selection: JobSelection) -> Query[Job]:
    """List open jobs in the order of leasing, or finished ones from the newest"""
    order = "priority desc, position" if selection.is_open else "finished_at desc, position desc"
    jobs = Query(Job, viewer.rt, _JOBS, order, selection.values, _JOB_DETAILS)
    for condition in selection.conditions():
        jobs = jobs.where(condition)
    if selection.status in ("queued", "failed", "cancelled"):
        jobs.split_by = ("source", tuple(PLATFORMS))
    return jobs


def show_job(viewer: Viewer, id: UUID) -> JobDetail:
    """Show a job with its payload, result and failures"""
    jobs = Query(JobDetail, viewer.rt, _JOBS, "id", details=_JOB_DETAILS)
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
    if not steering.cancel_jobs(viewer.rt, [id], "Cancelled by an admin."):
        raise PostboxError("This job has already ended.")
    return Done(message=f"Cancelled the job for @{job.handle}.")


def retry_job(viewer: Viewer, id: UUID) -> Done:
    """Queue a failed or cancelled job again"""
    job = show_job(viewer, id)
    if job.status not in ("failed", "cancelled"):
        raise PostboxError("Only a failed or cancelled job can be retried.")
    retried = retries.retry(viewer.rt, [id])
    if retried.queued:
        return Done(message=f"Queued @{job.handle} again.")
    if retried.joined:
        return Done(message=f"@{job.handle} was already queued. Its import now waits for that job.")
    raise PostboxError(f"Nothing was queued: @{job.handle} is {_NOT_NEEDED}.")


def cancel_jobs(viewer: Viewer, selection: JobsToCancel) -> JobsChanged:
    """Cancel every open job that matches"""
    return _change_all(viewer, selection, "Cancelled {}.")


def retry_jobs(viewer: Viewer, selection: JobsToRetry) -> JobsChanged:
    """Queue every failed or cancelled job that matches again, unless it is no longer needed"""
    return _change_all(viewer, selection, "Queued {} again.")


def _change_all(viewer: Viewer, selection: BulkChange, message: str) -> JobsChanged:
    if selection.dry_run:
        jobs = list_jobs(viewer, selection).count()
        return JobsChanged(
            message=f"{counted(jobs, 'job matches', 'jobs match')}.", jobs=jobs, goes_on=False
        )
    stored, now = selection.model_dump(mode="json"), viewer.rt.now().isoformat()
    jobs, left_out, goes_on = retries.change_selected(viewer.rt, stored, now)
    message = message.format(counted(jobs, "job"))
    if left_out:
        message += f" Left out {left_out:,}: {_NOT_NEEDED}."
    if goes_on:
        message += " A worker does the rest."
    return JobsChanged(message=message, jobs=jobs, goes_on=goes_on)
