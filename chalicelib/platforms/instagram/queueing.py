"""Instagram profiles are read through jobs in the collectors' queue."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any

from psycopg.sql import SQL

from chalicelib.collectors import jobs, steering
from chalicelib.collectors.jobs import Priority
from chalicelib.core.clock import start_of
from chalicelib.core.database import scalar
from chalicelib.platforms.instagram import waits
from chalicelib.platforms.instagram.readers import readers
from chalicelib.platforms.interface import Detour, Duty, ImportRun, Reads
from chalicelib.profiles.known import Known
from chalicelib.work.waits import About, Wait

# What is due, and what a rate limit left unread. An open job is asked for again only to raise it,
# and a retry keeps its place in line. A deferred import queues its own job.
_TO_QUEUE = SQL("""
    with unread as (
        select id, handle, has_priority,
            case when has_priority or is_overdue then %(urgent)s else %(regular)s end as priority
        from ({duty}) duty
        left join instagram_recent_ends(%(day_start)s, %(waited_since)s, %(requeues)s) recent
            using (handle)
        where may_go_again is not false
          and (is_due or rate_limited and (last_scraped_at >= ended_at) is not true))
    select priority, array_agg(id order by has_priority desc, id) from unread
    where not exists (
        select from collector_jobs job
        where job.handle = unread.handle and source = 'instagram' and finished_at is null
          and job_type <> 'bonus_scrape' and (job.priority >= unread.priority or retries > 0))
      and not exists (
        select from import_items
        where status = 'deferred' and platform = 'instagram' and reference = unread.handle)
    group by priority order by priority desc
""")

_IMPORTS_TO_RESUME = """
    select reference from import_items where status = 'deferred' and platform = 'instagram'
    except
    select handle from instagram_recent_ends(%(day_start)s, %(waited_since)s, %(requeues)s)
    where rate_limited and not may_go_again
"""

# Jobs that only a browser, or only another collector, can take keep nobody from being idle.
_BACKLOG = """
    select count(*) filter (where priority >= %(urgent)s),
        count(*) filter (where priority < %(urgent)s)
    from collector_jobs
    where source = 'instagram' and finished_at is null and needs_browser_until is null
      and second_opinion_on is null
"""

_AHEAD_OF_DUTY = """
    select count(*) from collector_jobs
    where source = 'instagram' and status = 'queued' and priority > %s
      and job_type <> 'daily_scrape' and needs_browser_until is null
"""
_READ_LATELY = """
    select count(*), min(finished_at) from collector_jobs
    where finished_at >= %(since)s and source = 'instagram' and status = 'completed'
"""

# An earlier handle is not read: it would find nobody, or a stranger.
_KNOWN = """
    select handle, id, import_refusal(profile) from social_profiles profile
    where platform = 'instagram' and handle = any(string_to_array(%(handles)s, ' '))
        and (last_scraped_at > %(fresh_since)s or import_refusal(profile) is not null)
    union all
    select earlier.handle, id, import_refusal(profile)
    from earlier_handles earlier join social_profiles profile on id = social_profile_id
    where earlier.platform = 'instagram' and earlier.handle = any(string_to_array(%(handles)s, ' '))
"""


class InstagramReads(Reads):
    standing = "instagram_standing"
    unit = "jobs"
    duty_summary = "{queued} Instagram jobs"

    def obstacle(self) -> Wait | None:
        return waits.obstacle(self.rt, readers(self.rt))

    def waits(self, about: About) -> list[Wait]:
        return waits.waits(self.rt, readers(self.rt), about)

    def detour(self, since: datetime) -> Detour | None:
        ahead = scalar(self.rt.db, _AHEAD_OF_DUTY, [Priority.URGENT.value])
        return (
            Detour(ahead, *self.rt.database.fetch(_READ_LATELY, {"since": since}))
            if ahead
            else None
        )

    def queue_duty(self, duty: Duty, dry_run: bool) -> dict[str, int]:
        priorities = {"urgent": Priority.URGENT.value, "regular": Priority.ROTATION.value}
        query, values = _TO_QUEUE.format(duty=duty.query), duty.values | self._retry_limits()
        queued = 0
        for priority, ids in self.rt.db.execute(query, values | priorities, prepare=False):
            queued += len(ids) if dry_run else jobs.queue_profiles(self.rt, ids, priority)
        return {"queued": queued}

    def queue_first(self, profile_ids: list[int]) -> None:
        jobs.queue_profiles(self.rt, profile_ids, steering.top_priority(self.rt))

    def backlog(self) -> tuple[int, int]:
        urgent, others = self.rt.database.fetch(_BACKLOG, {"urgent": Priority.URGENT.value})
        return urgent, others

    def bonus_batches(self, candidates: list[int]) -> Iterator[list[int]]:
        yield candidates[: self.rt.settings.bonus_scraping_chunk_size]

    def queue_bonus(self, profile_ids: list[int]) -> None:
        priority = self.rt.settings.bonus_scraping_job_priority
        jobs.queue_profiles(self.rt, profile_ids, priority, "bonus_scrape")

    def known(self, references: list[str]) -> dict[str, Known]:
        fresh_since = self.rt.now() - timedelta(days=self.rt.settings.instagram_rotation_days)
        values = {"handles": " ".join(references), "fresh_since": fresh_since}
        rows = self.rt.db.execute(_KNOWN, values, prepare=False)
        return {handle: Known(profile_id, refusal) for handle, profile_id, refusal in rows}

    def queue_import(self, run: ImportRun, unknown: list[str], known: dict[str, Known]) -> None:
        jobs.queue_imported(self.rt, "instagram", unknown, run._asdict())

    def imports_to_resume(self) -> list[str]:
        rows = self.rt.db.execute(_IMPORTS_TO_RESUME, self._retry_limits())
        return [handle for (handle,) in rows]

    def _retry_limits(self) -> dict[str, Any]:
        now, settings = self.rt.now(), self.rt.settings
        return {
            "day_start": start_of(now.date()),
            "waited_since": now - timedelta(minutes=settings.rate_limited_wait_minutes),
            "requeues": settings.rate_limited_requeues_per_day,
        }
