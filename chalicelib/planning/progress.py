"""How far today's duty work has come. It is counted when asked for, so a scrape pays nothing."""

from datetime import datetime, timedelta
from typing import NamedTuple

from psycopg.sql import SQL

from chalicelib.analytics.boards.refresh import request_refresh
from chalicelib.core.runtime import Runtime
from chalicelib.planning import rotation
from chalicelib.platforms.interface import Detour
from chalicelib.platforms.registry import PLATFORMS
from chalicelib.work.run import Run

_PACE_WINDOW = timedelta(hours=1)
_SHORTEST_PACE = timedelta(minutes=1)  # The first few readings must not pass for a pace.

# What the rotation calls for is due even if no planner has run.
_DUE = """
    select (profile).id, (profile).last_scraped_at, not unread as done,
        unread and ended and not cancelled as failed, unread and cancelled as cancelled
    from {standing}(%(day_start)s),
        lateral (select is_unread_since(profile, %(day_start)s) as unread) today
    where is_plannable(profile) and (planned or unread
        and is_due(profile, %(day_start)s, %(bucket)s, %(rotation_days)s, %(missing_days)s))
"""

_OVERALL = SQL("""
    select count(*), count(*) filter (where done), count(*) filter (where failed),
        count(*) filter (where cancelled),
        count(*) filter (where done and last_scraped_at >= %(pace_since)s),
        min(last_scraped_at) filter (where done), max(last_scraped_at) filter (where done)
    from ({due}) due
""")

_BY_WORKSPACE = SQL("""
    select workspace.name, count(*), count(*) filter (where done), count(*) filter (where failed),
        count(*) filter (where cancelled), max(last_scraped_at) filter (where done)
    from ({due}) due join watchers on social_profile_id = due.id
    join workspaces workspace on workspace.id = workspace_id
    where workspace_id = %(workspace)s or %(workspace)s::bigint is null
    group by workspace.id order by lower(workspace.name)
""")


class Progress(NamedTuple):
    platform: str
    workspace: str | None  # None for the whole platform.
    due: int
    done: int
    failed: int
    waiting: int
    # With nothing waiting, the last reading's time. None if nothing was read in the last hour.
    estimated_finish: datetime | None
    cancelled: int = 0
    blocked: bool = False  # Whether those that wait cannot be read now. They have no estimate.


def platform_progress(rt: Runtime, platform: str) -> Progress:
    """Today's duty work on a platform. A profile counts once, however many watch it."""
    now = rt.now()
    query = _OVERALL.format(due=rotation.with_standing(rt, platform, _DUE))
    (counts,) = rotation.select(rt, platform, query, pace_since=now - _PACE_WINDOW)
    due, done, failed, cancelled, done_lately, first_read, last_read = counts
    waiting = due - done - failed - cancelled
    progress = Progress(platform, None, due, done, failed, waiting, None, cancelled)
    if not waiting:
        return progress._replace(estimated_finish=last_read)
    reads = PLATFORMS[platform].reads(rt)
    if reads.why_unread():
        return progress._replace(blocked=True)
    line = reads.detour(now - _PACE_WINDOW) or Detour(0, done_lately, first_read)
    if not line.read_lately:
        return progress
    measured = max(min(now - line.first_read, _PACE_WINDOW), _SHORTEST_PACE)
    finish = now + measured * (waiting + line.ahead) / line.read_lately
    return progress._replace(estimated_finish=finish)


def workspace_progress(
    rt: Runtime, overall: Progress, workspace_id: int | None = None
) -> list[Progress]:
    """The share of `overall` of one workspace, or of each, if it has anything due.

    Workspaces stand in one line, so those still waiting get the platform's estimate.
    """
    query = _BY_WORKSPACE.format(due=rotation.with_standing(rt, overall.platform, _DUE))
    counts = rotation.select(rt, overall.platform, query, workspace=workspace_id)
    rows = []
    for name, due, done, failed, cancelled, last_read in counts:
        waiting = due - done - failed - cancelled
        finish = overall.estimated_finish if waiting else last_read
        share = Progress(overall.platform, name, due, done, failed, waiting, finish, cancelled)
        rows.append(share._replace(blocked=overall.blocked and waiting > 0))
    return rows


def record(run: Run) -> None:
    """Keep the day's counts, and ask for new boards when they have reached their end."""
    rt = run.rt
    for platform in PLATFORMS:
        today, progress = rt.today(), platform_progress(rt, platform)
        with rt.db.transaction():
            changed = rt.db.execute(
                "insert into daily_scrape_progress as old values (%s, %s, %s, %s, %s)"
                " on conflict (date, platform) do update"
                " set due = excluded.due, done = excluded.done, failed = excluded.failed"
                " where old is distinct from excluded",
                [today, platform, progress.due, progress.done, progress.failed],
            ).rowcount
            if changed and progress.done and not progress.waiting:
                request_refresh(rt, "scraping_completed")
                run.counts["completed"] += 1
        run.console.result(f"{platform}: {progress.done} of {progress.due} read.")
