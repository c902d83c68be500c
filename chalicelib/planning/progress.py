"""How far today's duty work has come. It is counted when asked for, so a scrape pays nothing."""

from datetime import datetime, timedelta
from typing import NamedTuple

from chalicelib.analytics.boards.refresh import request_refresh
from chalicelib.core.rows import write_rows
from chalicelib.core.runtime import Runtime
from chalicelib.planning import rotation
from chalicelib.planning.youtube import HAS_ID
from chalicelib.profiles.columns import PLANNABLE, PLATFORMS
from chalicelib.profiles.workspaces import chosen_workspace
from chalicelib.work.run import Run

_PACE_WINDOW = timedelta(hours=1)
_SHORTEST_PACE = timedelta(minutes=1)  # The first few readings must not pass for a pace.

# Today's attempts, as `tried`: whether it was planned as duty, and whether all of them are over.
_TRIED = {
    "instagram": """(
        select handle, bool_or(job_type = 'daily_scrape') as planned,
            bool_and(finished_at is not null) as ended
        from collector_jobs
        where (finished_at is null or finished_at >= %(day_start)s) and job_type <> 'bonus_scrape'
        group by handle) tried using (handle)""",
    "youtube": """(
        select social_profile_id, true as planned, outcome <> 'queued' as ended
        from youtube_channel_updates where date = %(today)s
        ) tried on tried.social_profile_id = p.id""",
}

# What the rotation calls for is due even if no planner has run.
_DUE = f"""
    select p.id, p.last_scraped_at, not {rotation.UNREAD_TODAY} as done,
        {rotation.UNREAD_TODAY} and tried.ended as failed
    from social_profiles p left join {{tried}}
    where p.platform = %(platform)s and {PLANNABLE}
      and (p.platform = 'instagram' or {HAS_ID})
      and (tried.planned or {rotation.UNREAD_TODAY} and {rotation.DUE})
"""

_COUNTS = """
    count(*), count(*) filter (where done), count(*) filter (where failed),
    max(last_scraped_at) filter (where done)
"""

_OVERALL = f"""
    select {_COUNTS}, count(*) filter (where done and last_scraped_at >= %(pace_since)s),
        min(last_scraped_at) filter (where done)
    from ({_DUE}) due
"""

_BY_WORKSPACE = f"""
    select workspace.name, {_COUNTS} from ({_DUE}) due
    join watchers on social_profile_id = due.id
    join workspaces workspace on workspace.id = workspace_id
    where workspace_id = %(workspace)s or %(workspace)s::bigint is null
    group by workspace.id order by lower(workspace.name)
"""


class Progress(NamedTuple):
    platform: str
    workspace: str | None  # None for the whole platform.
    due: int
    done: int
    failed: int
    waiting: int
    # With nothing waiting, the last reading's time. None if nothing was read in the last hour.
    estimated_finish: datetime | None


def platform_progress(rt: Runtime, platform: str) -> Progress:
    """Today's duty work on a platform. A profile counts once, however many watch it."""
    now = rt.now()
    values = rotation.parameters(rt, platform) | {"pace_since": now - _PACE_WINDOW}
    query = _OVERALL.format(tried=_TRIED[platform])
    ((due, done, failed, finish, lately, first),) = rt.db.execute(query, values, prepare=False)
    if waiting := due - done - failed:
        finish = None
        if lately:
            finish = now + max(min(now - first, _PACE_WINDOW), _SHORTEST_PACE) * waiting / lately
    return Progress(platform, None, due, done, failed, waiting, finish)


def workspace_progress(
    rt: Runtime, overall: Progress, workspace_id: int | None = None
) -> list[Progress]:
    """The share of `overall` of one workspace, or of each, if it has anything due.

    Workspaces stand in one line, so those still waiting get the platform's estimate.
    """
    values = rotation.parameters(rt, overall.platform) | {"workspace": workspace_id}
    query = _BY_WORKSPACE.format(tried=_TRIED[overall.platform])
    rows = []
    for name, due, done, failed, last_read in rt.db.execute(query, values, prepare=False):
        waiting = due - done - failed
        finish = overall.estimated_finish if waiting else last_read
        rows.append(Progress(overall.platform, name, due, done, failed, waiting, finish))
    return rows


def show(run: Run, workspace: str | None, format: str) -> None:
    workspace_id = chosen_workspace(run.rt, workspace)
    totals = [platform_progress(run.rt, platform) for platform in PLATFORMS]
    shares = [row for total in totals for row in workspace_progress(run.rt, total, workspace_id)]
    rows = totals + shares if workspace is None else shares
    write_rows(run.console.out, format, Progress._fields, rows)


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
