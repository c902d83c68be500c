"""The commands around related channels."""

import logging
from datetime import timedelta

from chalicelib.core.rows import write_query, write_rows
from chalicelib.core.runtime import Runtime
from chalicelib.platforms.youtube.api import quota
from chalicelib.platforms.youtube.api.keys import youtube_is_off
from chalicelib.platforms.youtube.api.reserve import spare_units
from chalicelib.platforms.youtube.channels.eligibility import (
    FOLLOWERS,
    check_channel,
    video_channels,
)
from chalicelib.platforms.youtube.related.search import IS_UNDER_WAY, request_related
from chalicelib.profiles.columns import SHOWN
from chalicelib.work.retention import delete_older_than
from chalicelib.work.run import Run

log = logging.getLogger(__name__)

_BACKOFF_MINUTES = (15, 30, 60)
_SKIPS_EXPIRE = timedelta(hours=6)
_WAIT_AFTER_FAILURE = timedelta(days=1)
_UNITS_FOR_ONE = 3

_NEXT = f"""
    select p.id, p.title from {{channels}} join social_profiles p using (id)
    where c.is_tracked and p.missing_since is null and not {IS_UNDER_WAY}
      and exists (select from watchers where social_profile_id = p.id)
      and (p.related_channels_searched_at >= %(stale_before)s) is not true
      and (p.related_channels_status = 'failed'
           and p.related_channels_status_at > %(failed_since)s) is not true
    order by p.related_channels_searched_at nulls first,
        case when p.related_channels_searched_at is null then {FOLLOWERS} end desc nulls last, p.id
    limit 1
"""

_STUCK = f"{IS_UNDER_WAY} and p.related_channels_status_at < %(before)s"


def auto_fill(run: Run, dry_run: bool, force: bool) -> None:
    rt, now = run.rt, run.rt.now()
    if youtube_is_off(run) or not (force or _may_research(run, dry_run)):
        return
    values = {
        "stale_before": now - timedelta(days=rt.settings.youtube_related_stale_days),
        "failed_since": now - _WAIT_AFTER_FAILURE,
    }
    chosen = rt.db.execute(_NEXT.format(channels=video_channels(rt)), values).fetchone()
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
    return None


def find_stuck(run: Run, hours: int, reset: bool, yes: bool) -> None:
    rt, now = run.rt, run.rt.now()
    values = {"now": now, "before": now - timedelta(hours=min(hours, 1_000_000))}
    stuck = rt.db.execute(
        "select id, title, related_channels_status,"
        " round(extract(epoch from %(now)s - related_channels_status_at) / 3600, 1)"
        f" from social_profiles p where {_STUCK} order by related_channels_status_at, id",
        values,
    ).fetchall()
    run.counts["stuck"] = len(stuck)
    if not stuck:
        run.console.result("No search for related channels is stuck.")
        return
    write_rows(run.console.out, "table", ("id", "title", "status", "stuck_hours"), stuck)
    if reset:
        run.console.confirm(f"Reset these {len(stuck)} profiles?", yes)
        ids = [row[0] for row in stuck]
        run.counts["reset"] = rt.db.execute(
            "update social_profiles p set related_channels_status = null,"
            " related_channels_status_at = %(now)s, related_channels_error ="
            "  'Reset after being stuck in ' || related_channels_status || '.'"
            f" where id = any(%(ids)s) and {_STUCK}",
            values | {"ids": ids},
        ).rowcount
        log.warning("Reset stuck searches for related channels", extra={"fields": {"ids": ids}})
        run.console.result(f"Reset {run.counts['reset']} profiles.")


def list_related(run: Run, profile_id: int, format: str) -> None:
    check_channel(run.rt, profile_id)
    rows = run.rt.db.execute(
        "select rank, p.id, handle, external_id, title, followers_count, source,"
        " round(score::numeric, 2) as score"
        " from youtube_related_channels join social_profiles p on p.id = related_profile_id"
        f" where social_profile_id = %s and {SHOWN} order by rank",
        [profile_id],
    )
    write_query(run.console.out, format, rows)


def prune_research(run: Run) -> None:
    days = run.rt.settings.youtube_research_retention_days
    delete_older_than(run, "youtube_research_queries", "created_at", days)
    run.console.result(f"Deleted {run.counts.total()} research queries.")
