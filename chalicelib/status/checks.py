"""The checks behind /up_system. Anyone can ask for them, so none scans the job queue."""

from collections.abc import Callable, Iterable
from datetime import timedelta

from chalicelib.commands.table import COMMANDS
from chalicelib.core.database import scalar
from chalicelib.core.errors import PostboxError
from chalicelib.core.runtime import Runtime
from chalicelib.planning import rotation
from chalicelib.platforms.youtube.api.keys import NO_KEY, configured_keys
from chalicelib.platforms.youtube.api.quota import pool_quota
from chalicelib.profiles.columns import PLANNABLE
from chalicelib.status.heartbeats import heartbeats
from chalicelib.status.models import Check, State

Verdict = tuple[State, str]

# One that has never called is a token made in advance, not a collector gone silent.
_COLLECTORS = """
    select name, last_seen_at < %(since)s, suspended_at is not null from collector_clients
    where last_seen_at is not null and paused_at is null and has_active_token(id, %(now)s)
    order by name
"""

# The first in line at each priority, found by hopping along the index. Bonus work may wait.
_OLDEST_JOB = """
    with recursive heads as (
        select 2147483647 as priority, null::timestamptz as created_at
        union all
        select next.* from heads, lateral (
            select priority, created_at from collector_jobs
            where status = 'queued' and source = 'instagram'
              and priority < heads.priority and priority >= 0
            order by priority desc, position limit 1) next
    ) select min(created_at) from heads
"""

# A profile added since yesterday has not had its chance yet.
_OVERDUE = f"""
    select count(*) filter (
        where {rotation.OVERDUE} and p.created_at < %(day_start)s - interval '24 hours'), count(*)
    from social_profiles p where p.platform = %(platform)s and {PLANNABLE}
"""


def _schedules(rt: Runtime) -> Verdict:
    if late := [beat.name for beat in heartbeats(rt) if beat.late]:
        return "failing", f"No good run since the last tick: {', '.join(late)}."
    return "ok", "Every command has run on schedule."


def _collectors(rt: Runtime) -> Verdict:
    since = rt.now() - timedelta(minutes=rt.settings.status_silent_collector_minutes)
    clients = rt.db.execute(_COLLECTORS, {"since": since, "now": rt.now()}).fetchall()
    out = [
        f"{name} is {'suspended' if suspended else 'silent'}"
        for name, silent, suspended in clients
        if silent or suspended
    ]
    if not out:
        return "ok", f"{len(clients)} in contact."
    return "failing" if len(out) == len(clients) else "warning", f"{'; '.join(out)}."


def _queue_age(rt: Runtime) -> Verdict:
    now, settings = rt.now(), rt.settings
    job = now - (scalar(rt.db, _OLDEST_JOB) or now)
    due = "select min(run_at) from tasks where status = 'waiting' and run_at <= %s"
    task = now - (scalar(rt.db, due, [now]) or now)
    old = job > timedelta(hours=settings.status_job_age_hours) or task > timedelta(
        minutes=settings.status_task_age_minutes
    )
    minute = timedelta(minutes=1)
    message = (
        f"The oldest job has waited {job // minute} minutes, the oldest task {task // minute}."
    )
    return "failing" if old else "ok", message


def _dead_letters(rt: Runtime) -> Verdict:
    dead = scalar(rt.db, "select count(*) from tasks where status = 'dead'")
    return "failing" if dead else "ok", f"{dead} dead tasks."


def _quota(rt: Runtime) -> Verdict:
    if not configured_keys(rt):
        return "ok", NO_KEY
    quota = pool_quota(rt, "shared")
    if quota.limit == 0:
        return "failing", "Every YouTube key is disabled."
    return "ok" if quota.left else "warning", f"{quota.left} of {quota.limit} units are left."


def _freshness(rt: Runtime, platform: str) -> Verdict:
    ((overdue, tracked),) = rt.db.execute(_OVERDUE, rotation.parameters(rt, platform))
    stale = overdue > tracked * rt.settings.status_stale_share
    return "failing" if stale else "ok", f"{overdue} of {tracked} profiles have missed their day."


def _youtube_freshness(rt: Runtime) -> Verdict:
    if not configured_keys(rt):
        return "ok", NO_KEY
    return _freshness(rt, "youtube")


def _video_sync(rt: Runtime) -> Verdict:
    grace = timedelta(minutes=rt.settings.status_schedule_grace_minutes)
    tick = COMMANDS["youtube:sync-video-stats"].latest_slot(rt.now() - grace)
    owed = "select count(*) from youtube_video_syncs where auto_sync_enabled and first_sync_at < %s"
    if not configured_keys(rt) or not scalar(rt.db, owed, [tick]):
        return "ok", "No channel is owed a video sync."
    last = scalar(rt.db, "select max(date) from youtube_video_sync_runs")
    state: State = "ok" if last is not None and last >= tick.date() else "failing"
    return state, f"The video sync last ran on {last}." if last else "The video sync has never run."


CHECKS: dict[str, Callable[[Runtime], Verdict]] = {
    "schedules": _schedules,
    "collectors": _collectors,
    "queue_age": _queue_age,
    "dead_letters": _dead_letters,
    "quota": _quota,
    "instagram_freshness": lambda rt: _freshness(rt, "instagram"),
    "youtube_freshness": _youtube_freshness,
    "video_sync": _video_sync,
}


def run_checks(rt: Runtime, names: Iterable[str] = CHECKS) -> list[Check]:
    checks = []
    for name in names:
        try:
            state, message = CHECKS[name](rt)
        except PostboxError as error:  # Such as a malformed key.
            state, message = "failing", str(error)
        checks.append(Check(name=name, state=state, message=message))
    return checks
