"""Queues a platform's duty for the day. It runs hourly, and a rerun adds only what is new."""

from chalicelib.collectors.jobs import lock_queueing
from chalicelib.imports.items import resume_deferred
from chalicelib.planning import rotation
from chalicelib.planning.priority import priority_ids
from chalicelib.platforms.interface import Duty
from chalicelib.platforms.registry import PLATFORMS
from chalicelib.work.run import Run

# A leader that is missing is tried no more often than any other missing profile.
_DUTY = """
    select
        array_agg(id) filter (where is_unread and (has_priority or is_due)),
        array_agg(id) filter (where has_priority),
        array_agg(id) filter (where is_overdue)
    from (
        select (profile).id, is_unread_since(profile, %(day_start)s) as is_unread,
            (profile).missing_since is null and (
                read_daily or (profile).id in (select unnest(%(priority_ids)s::bigint[]))
            ) as has_priority,
            is_due(profile, %(day_start)s, %(bucket)s, %(rotation_days)s, %(missing_days)s),
            is_overdue(profile, %(day_start)s, %(bucket)s, %(rotation_days)s)
        from {standing}(%(day_start)s) where is_plannable(profile)) profiles
"""


def queue_daily(run: Run, platform: str, dry_run: bool) -> None:
    rt = run.rt
    reads = PLATFORMS[platform].reads(rt)
    if reason := reads.why_off():
        run.console.result(reason)
        return
    priority = priority_ids(rt, platform)
    resumed = resume_deferred(rt, platform, reads.imports_to_resume(), dry_run)
    with rt.db.transaction():
        if not dry_run:
            lock_queueing(rt)
        (id_lists,) = rotation.select(rt, platform, _DUTY, priority_ids=priority)
        counts = reads.queue_duty(Duty(*(ids or [] for ids in id_lists)), dry_run)
    counts["queued"] += resumed
    run.counts.update(counts)
    verb = "Would queue" if dry_run else "Queued"
    run.console.result(f"{verb} {reads.duty_summary.format(**counts)}.")
