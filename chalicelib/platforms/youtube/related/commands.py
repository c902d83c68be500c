"""The commands around related channels."""

import logging
from datetime import timedelta

from chalicelib.core.rows import write_rows
from chalicelib.core.runtime import Runtime
from chalicelib.platforms.youtube.api import outages, quota
from chalicelib.platforms.youtube.api.keys import youtube_is_off
from chalicelib.platforms.youtube.api.reserve import spare_units
from chalicelib.platforms.youtube.related.search import request_related
from chalicelib.profiles.related_status import reset_stuck
from chalicelib.work.retention import delete_older_than
from chalicelib.work.run import Run

log = logging.getLogger(__name__)

_BACKOFF_MINUTES = (15, 30, 60)
_SKIPS_EXPIRE = timedelta(hours=6)
_WAIT_AFTER_FAILURE = timedelta(days=1)
_UNITS_FOR_ONE = 3

_NEXT = """
    select p.id, p.title from social_profiles p
    where p.platform = 'youtube' and is_plannable(p) and p.missing_since is null
      and not is_seeking_related(p)
      and exists (select from watchers where social_profile_id = p.id)
      and (p.related_channels_searched_at >= %(stale_before)s) is not true
      and (p.related_channels_status = 'failed'
           and p.related_channels_status_at > %(failed_since)s) is not true
    order by p.related_channels_searched_at nulls first,
        case when p.related_channels_searched_at is null
            then (select subscribers from last_known_subscribers(p.id)) end desc nulls last, p.id
    limit 1
"""

_STUCK = """
    select id, title, related_channels_status,
        round(extract(epoch from %s - related_channels_status_at) / 3600, 1)
    from social_profiles p where is_seeking_related(p) and related_channels_status_at < %s
    order by related_channels_status_at, id
"""


def auto_fill(run: Run, dry_run: bool, force: bool) -> None:
    rt, now = run.rt, run.rt.now()
    if youtube_is_off(run) or not (force or _may_research(run, dry_run)):
        return
    values = {
        "stale_before": now - timedelta(days=rt.settings.youtube_related_stale_days),
        "failed_since": now - _WAIT_AFTER_FAILURE,
    }
    chosen = rt.db.execute(_NEXT, values).fetchone()
    if chosen is None:
        run.console.result("No channel needs related channels.")
        return
    profile_id, title = chosen
    if not dry_run:
        with rt.db.transaction():
            request_related(rt, [profile_id])
            rt.db.execute("delete from youtube_auto_fill_backoff")
    run.counts["queued"] = 1
    verb = "Would queue" if dry_run else "Queued"
    run.console.result(f"{verb} the search for profile {profile_id} ({title or 'no title yet'}).")


def _may_research(run: Run, dry_run: bool) -> bool:
    rt, now = run.rt, run.rt.now()
    query = "select skips, skipped_at from youtube_auto_fill_backoff where skipped_at > %s"
    skips, skipped_at = rt.db.execute(query, [now - _SKIPS_EXPIRE]).fetchone() or (0, now)
    if skips and now < (until := skipped_at + _backoff(skips)):
        run.console.result(f"Backing off until {until:%H:%M} UTC.")
        return False
    if (shortage := _shortage(rt)) is None:
        return True
    if not dry_run:
        rt.db.execute(
            "insert into youtube_auto_fill_backoff (skips, skipped_at) values (%s, %s)"
            " on conflict (only_row)"
            " do update set skips = excluded.skips, skipped_at = excluded.skipped_at",
            [skips + 1, now],
        )
    run.counts["skipped"] = 1
    run.console.result(f"Skipped for {_backoff(skips + 1).seconds // 60} minutes: {shortage}.")
    return False


def _backoff(skips: int) -> timedelta:
    return timedelta(minutes=_BACKOFF_MINUTES[min(skips, len(_BACKOFF_MINUTES)) - 1])


def _shortage(rt: Runtime) -> str | None:
    """First the research quota's share, then whether the calls can be made right now."""
    research = quota.pool_quota(rt, "search")
    if research.limit and research.percent_left <= rt.settings.youtube_research_min_quota_percent:
        return f"{research.percent_left:.0f}% of the research quota is left"
    if not research.left:
        return "no key of the research pool is usable"
    if spare_units(rt) < _UNITS_FOR_ONE:
        return "the rest of the shared quota is reserved for duty work"
    try:
        outages.is_due_for_a_try(rt, "search")
    except outages.Outage:
        return "YouTube's search is down"
    return None


def find_stuck(run: Run, hours: int, reset: bool, yes: bool) -> None:
    rt, now = run.rt, run.rt.now()
    before = now - timedelta(hours=min(hours, 1_000_000))
    stuck = rt.db.execute(_STUCK, [now, before]).fetchall()
    run.counts["stuck"] = len(stuck)
    if not stuck:
        run.console.result("No search for related channels is stuck.")
        return
    write_rows(run.console.out, "table", ("id", "title", "status", "stuck_hours"), stuck)
    if reset:
        run.console.confirm(f"Reset these {len(stuck)} profiles?", yes)
        ids = [row[0] for row in stuck]
        run.counts["reset"] = reset_stuck(rt, ids, before)
        log.warning("Reset stuck searches for related channels", extra={"fields": {"ids": ids}})
        run.console.result(f"Reset {run.counts['reset']} profiles.")


def prune_research(run: Run) -> None:
    days = run.rt.settings.youtube_research_retention_days
    delete_older_than(run, "youtube_research_queries", "created_at", days)
    run.console.result(f"Deleted {run.counts.total()} research queries.")
