"""The checks behind /up_system. Anyone can ask for them, so none scans the job queue."""

from datetime import timedelta
from typing import Literal

from chalicelib.actions.collectors import states_now
from chalicelib.core.database import scalar
from chalicelib.core.plurals import counted
from chalicelib.core.runtime import Runtime
from chalicelib.planning import rotation
from chalicelib.platforms.registry import PLATFORMS
from chalicelib.work.waits import Wait

Verdict = tuple[Literal["ok", "warning", "failing"], str]

_TROUBLES = {
    "silent": "is silent",
    "suspended": "is suspended",
    "paused": "is paused",
    "expired": "has an expired token",
}

# The first in line at each priority, found by hopping along the index. Bonus work may wait,
# a second opinion may wait for the next day, and jobs that need a browser have their own check.
_OLDEST_JOB = """
    with recursive heads as (
        select source, 2147483647 as priority, null::timestamptz as created_at
        from unnest(enum_range(null::platform)) source
        union all
        select next.* from heads, lateral (
            select source, priority, created_at from collector_jobs
            where status = 'queued' and source = heads.source
              and priority < heads.priority and priority >= 0 and needs_browser_until is null
              and second_opinion_on is null
            order by priority desc, position limit 1) next
    ) select min(created_at) from heads
"""

_NEWLY_MISSING = """
    select platform, count(*), (
        select count(*) from social_profiles p
        where platform = missing.platform and is_plannable(p))
    from social_profiles missing where missing_since > %s and is_plannable(missing)
    group by platform having count(*) >= %s order by platform
"""
_MISSING_DAYS = 3
_FEWEST_MISSING = 5  # In a short list, a few accounts that close are already a large share.


def verdict_on(waits: list[Wait], otherwise: str) -> Verdict:
    levels = {wait.level for wait in waits}
    message = " ".join(map(str, waits)) or otherwise
    if "failing" in levels:
        return "failing", message
    return "warning" if "warning" in levels else "ok", message


def check_collectors(rt: Runtime) -> Verdict:
    clients = states_now(rt)
    out = [f"{name} {_TROUBLES[state]}" for name, state in clients if state in _TROUBLES]
    if not out:
        return "ok", f"{len(clients)} in contact."
    # A pause and a token's end are an admin's own doing, so they alone fail nothing.
    expected = [state for _, state in clients if state not in ("paused", "expired")]
    are_all_lost = expected and all(state in _TROUBLES for state in expected)
    return "failing" if are_all_lost else "warning", f"{'; '.join(out)}."


def check_queue_age(rt: Runtime) -> Verdict:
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


def check_dead_letters(rt: Runtime) -> Verdict:
    dead = scalar(rt.db, "select count(*) from tasks where status = 'dead'")
    return "failing" if dead else "ok", f"{counted(dead, 'dead task')}."


def check_missing_profiles(rt: Runtime) -> Verdict:
    """Many accounts do not vanish at once, but a reader that is signed out finds none of them."""
    since = rt.now() - timedelta(days=_MISSING_DAYS)
    rises = [
        f"{missing} of {tracked} {PLATFORMS[platform].label} profiles"
        for platform, missing, tracked in rt.db.execute(_NEWLY_MISSING, [since, _FEWEST_MISSING])
        if missing > tracked * rt.settings.status_missing_share
    ]
    if rises:
        return "failing", f"{' and '.join(rises)} went missing within {_MISSING_DAYS} days."
    return "ok", "No sudden rise in missing profiles."


def check_freshness(rt: Runtime, platform: str) -> Verdict:
    overdue, tracked = rotation.count_overdue(rt, platform)
    stale = overdue > tracked * rt.settings.status_stale_share
    return "failing" if stale else "ok", f"{overdue} of {tracked} profiles have missed their day."
