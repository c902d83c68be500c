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
    select (profile).id, (profile).handle, (profile).last_scraped_at, has_priority,
        is_unread_since(profile, %(day_start)s) and (has_priority or is_due(
            profile, %(day_start)s, %(bucket)s, %(rotation_days)s, %(missing_days)s)) as is_due,
        is_overdue(profile, %(day_start)s, %(bucket)s, %(rotation_days)s)
    from (
        select profile, (profile).missing_since is null and (
            read_daily or (profile).id in (select unnest(%(priority_ids)s::bigint[]))
        ) as has_priority
        from {standing}(%(day_start)s) where is_plannable(profile)) profiles
"""


def queue_daily(run: Run, platform: str, dry_run: bool) -> None:
    rt = run.rt
    reads = PLATFORMS[platform].reads(rt)
    if reason := reads.why_off():
        run.console.result(reason)
        return
    values = rotation.parameters(rt, platform) | {"priority_ids": priority_ids(rt, platform)}
    duty = Duty(rotation.with_standing(rt, platform, _DUTY), values)
    resumed = resume_deferred(rt, platform, reads.imports_to_resume(), dry_run)
    with rt.db.transaction():
        if not dry_run:
            lock_queueing(rt)
        counts = reads.queue_duty(duty, dry_run)
    counts["queued"] += resumed
    run.counts.update(counts)
    verb = "Would queue" if dry_run else "Queued"
    run.console.result(f"{verb} {reads.duty_summary.format(**counts)}.")
