"""The collector API's requests and replies, apart from the result itself."""

from datetime import datetime
from typing import Annotated, Literal
from uuid import UUID

from pydantic import Field, StringConstraints

from chalicelib.core.fields import Model, StorableText, Text
from chalicelib.profiles.columns import Platform


class ReportRequest(Model):
    lease_next: bool = Field(False, description="Also lease a job and return it as `next_job`.")


class FailRequest(ReportRequest):
    error_code: Annotated[
        str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100), StorableText
    ] = Field(examples=["scrape_error", "rate_limited", "not_found"])
    error_message: Text | None = None


class ImportPayload(Model):
    job_type: Literal["watcher_import"]
    run_id: int
    workspace_id: int
    created_by: int
    input_url: str
    dedupe_key: str


class ScrapePayload(Model):
    job_type: Literal["daily_scrape", "bonus_scrape"]
    social_profile_id: int
    input_url: str
    low_priority: bool = False


class LeasedJob(Model):
    id: UUID
    source: Platform
    status: Literal["leased"]
    priority: int
    payload: ImportPayload | ScrapePayload
    lease_expires_at: datetime


class LeaseReply(Model):
    job: LeasedJob | None


class ReportReply(Model):
    next_job: LeasedJob | None = Field(None, description="Present only after `lease_next`.")


class FailedJob(Model):
    id: UUID
    status: Literal["queued", "failed"]


class FailReply(ReportReply):
    job: FailedJob


class OpenJobs(Model):
    queued: int
    leased: int
    total: int


class StatsReply(Model):
    stats: dict[Platform, OpenJobs]


class HeartbeatReply(Model):
    message: Literal["ok"]
