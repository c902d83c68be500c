"""Gives idle collectors one chunk of bonus jobs a run."""

from chalicelib.collectors.jobs import INPUT_URL, Priority, lock_queueing, queue_jobs
from chalicelib.planning import bonus
from chalicelib.profiles.columns import PLANNABLE
from chalicelib.work.run import Run

_OPEN_JOBS = f"""
    select count(*) filter (where priority >= {Priority.URGENT:d}),
        count(*) filter (where priority < {Priority.URGENT:d})
    from collector_jobs where source = 'instagram' and finished_at is null
"""

_NO_JOB_TODAY = """not exists (
    select from collector_jobs job
    where job.handle = p.handle and (finished_at is null or finished_at >= %(day_start)s))"""

_JOBS = f"""
    select handle, 'bonus_scrape' as job_type, %(priority)s as priority, false as awaited,
        jsonb_build_object(
            'job_type', 'bonus_scrape', 'social_profile_id', id, 'input_url', {INPUT_URL},
            'low_priority', true) as payload
    from unnest(%(ids)s::bigint[]) with ordinality chosen (id, place)
    join social_profiles p using (id) where {PLANNABLE} order by place
"""


def queue_bonus(run: Run, dry_run: bool) -> None:
    rt, settings = run.rt, run.rt.settings
    if reason := bonus.obstacle(rt, *rt.database.fetch(_OPEN_JOBS, {})):
        run.console.result(f"No bonus jobs: {reason}.")
        return
    chosen = bonus.candidates(rt, "instagram", _NO_JOB_TODAY, settings.bonus_scraping_chunk_size)
    if not dry_run:
        with rt.db.transaction():
            lock_queueing(rt)
            chosen = bonus.claim(rt, chosen)
            queue_jobs(rt, _JOBS, {"ids": chosen, "priority": settings.bonus_scraping_job_priority})
    run.counts["queued"] = len(chosen)
    verb = "Would queue" if dry_run else "Queued"
    run.console.result(f"{verb} {len(chosen)} Instagram bonus jobs.")
