"""Queues the day's Instagram jobs. It runs hourly, and a rerun adds only what is new."""

from datetime import timedelta

from chalicelib.collectors.jobs import DAILY_PAYLOAD, Priority, queue_jobs
from chalicelib.core.database import scalar
from chalicelib.imports.instagram import requeue_deferred
from chalicelib.planning import rotation
from chalicelib.planning.priority import priority_ids
from chalicelib.profiles.columns import PLANNABLE
from chalicelib.work.run import Run

# By handle: how its duty jobs ended since yesterday, which decides whether it may go again.
_RECENT = """
    select handle,
        (array_agg(error_code order by finished_at desc, position desc))[1]
            is not distinct from 'rate_limited' as rate_limited,
        max(finished_at) as ended_at,
        count(*) filter (where error_code = 'rate_limited' and finished_at >= %(day_start)s)
            as limits_today
    from collector_jobs
    where finished_at >= %(day_start)s - interval '24 hours' and job_type <> 'bonus_scrape'
    group by handle
"""

_MAY_GO_AGAIN = """case when recent.rate_limited
    then recent.ended_at <= %(waited_since)s and recent.limits_today <= %(requeues)s
    else recent.ended_at is null or recent.ended_at < %(day_start)s end"""

_DEFERRED = "select reference from import_items where status = 'deferred'"

_DEFERRED_AGAIN = f"""
    {_DEFERRED} except
    select handle from ({_RECENT}) recent where rate_limited and not {_MAY_GO_AGAIN}
"""

# An open job is asked for again only to raise it, and never out of its retry's place in line.
_WANTED = f"""
    select handle, 'daily_scrape' as job_type, priority, false as awaited,
        {DAILY_PAYLOAD} as payload
    from (
        select p.id, p.handle, {rotation.IS_PRIORITY} as is_priority,
            case when {rotation.IS_PRIORITY} or {rotation.OVERDUE} then {Priority.URGENT:d}
                else {Priority.ROTATION:d} end as priority
        from social_profiles p left join ({_RECENT}) recent using (handle)
        where p.platform = 'instagram' and {PLANNABLE} and {_MAY_GO_AGAIN}
          and not exists ({_DEFERRED} and reference = p.handle)
          and ({rotation.UNREAD_TODAY} and ({rotation.IS_PRIORITY} or {rotation.DUE})
               or recent.rate_limited and (p.last_scraped_at >= recent.ended_at) is not true)
    ) due
    where not exists (
        select from collector_jobs job
        where job.handle = due.handle and job.source = 'instagram' and job.finished_at is null
          and job.job_type <> 'bonus_scrape' and (job.priority >= due.priority or job.retries > 0))
    order by priority desc, is_priority desc, id
"""


def queue_daily(run: Run, dry_run: bool) -> None:
    rt, settings = run.rt, run.rt.settings
    values = rotation.parameters(rt, "instagram")
    values["priority_ids"] = priority_ids(rt, "instagram")
    values["waited_since"] = values["now"] - timedelta(minutes=settings.rate_limited_wait_minutes)
    values["requeues"] = settings.rate_limited_requeues_per_day
    queued = requeue_deferred(rt, _DEFERRED_AGAIN, values, dry_run)
    if dry_run:
        queued += scalar(rt.db, f"select count(*) from ({_WANTED}) wanted", values)
    else:
        queued += queue_jobs(rt, _WANTED, values)
    run.counts["queued"] = queued
    verb = "Would queue" if dry_run else "Queued"
    run.console.result(f"{verb} {queued} Instagram jobs.")
