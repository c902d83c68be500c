"""youtube:aggregate-video-stats-tracking: which videos got a reading, and why the others did not.

Videos are counted a channel at a time from an index. Only the eligible ones, and any others that
have a reading all the same, are looked at one by one.
"""

from collections import Counter
from datetime import date, timedelta

from psycopg.sql import SQL, Identifier, Placeholder

from chalicelib.analytics.days import refuse_together, requested_days
from chalicelib.analytics.videos import pruning, steps
from chalicelib.core.clock import start_of
from chalicelib.core.plurals import counted
from chalicelib.core.runtime import Runtime
from chalicelib.platforms.youtube.channels.eligibility import video_limits
from chalicelib.work.run import Run

_REASONS = [
    "removed",
    "sync_disabled",
    "tracking_disabled",
    "before_cutoff",
    "over_limit",
    "not_synced",
]
_FIGURES = [f"missing_{reason}" for reason in _REASONS] + [
    "total_videos",
    "videos_with_metrics",
    "eligible_videos",
    "eligible_with_metrics",
    "auto_sync_profiles",
    "pro_profiles",
    "standard_profiles",
    "pro_eligible_videos",
    "standard_eligible_videos",
    "shorts_total",
    "shorts_with_metrics",
]

# `off` says why none of a channel's videos is read. A sync that started after the day was off.
_CHANNELS = """
    select c.id, c.start_date, c.video_limit,
        case when c.pro_enabled then 'pro' else 'standard' end as kind,
        case when not c.sync_enabled or c.start_date > %(day)s then 'sync_disabled'
             when not c.is_tracked then 'tracking_disabled' end as off
    from video_channels(%(limit)s, %(pro_limit)s) c
"""

_STORED = """
    select off, kind, count(*), count(*) filter (where videos > removed + before_cutoff),
        sum(videos)::bigint, sum(removed)::bigint, sum(before_cutoff)::bigint
    from coverage_channels c, lateral (
        select count(*) as videos, count(*) filter (where removed_at < %(end)s) as removed,
            count(*) filter (
                where is_before_cutoff(v.published_at, v.taken_by_first_sync, c.start_date)
                  and c.off is null and (removed_at < %(end)s) is not true
            ) as before_cutoff
        from youtube_videos v where social_profile_id = c.id and published_at < %(end)s) counted
    group by off, kind
"""

# The videos that are eligible or were read. `reason` is what a missing reading is put down to. The
# full join rules out a nested loop, which the planner picks for a day that its statistics lack.
_READ = """
    select e.kind, e.is_short, m.youtube_video_id is not null as is_read,
        case when e.id is not null then 'not_synced' else (
            select case when v.removed_at < %(end)s then 'removed'
                        when c.off is not null then c.off
                        when is_before_cutoff(v.published_at, v.taken_by_first_sync, c.start_date)
                            then 'before_cutoff'
                        else 'over_limit' end
            from youtube_videos v join coverage_channels c on c.id = v.social_profile_id
            where v.id = m.youtube_video_id and v.published_at < %(end)s
        ) end as reason,
        count(*)
    from (
        select v.id, c.kind, v.is_effective_short as is_short
        from coverage_channels c, eligible_videos(c.id, c.start_date, c.video_limit, %(end)s) v
        where c.off is null
    ) e full join (
        select youtube_video_id from youtube_video_daily_metrics where date = %(day)s
    ) m on m.youtube_video_id = e.id
    group by 1, 2, 3, 4
"""

_UPSERT = SQL("""
    insert into youtube_video_stats_daily_aggregations (date, calculated_at, {columns})
    values (%(day)s, %(now)s, {values})
    on conflict (date) do update set (calculated_at, {columns}) = (%(now)s, {values})
""").format(
    columns=SQL(", ").join(map(Identifier, _FIGURES)),
    values=SQL(", ").join(map(Placeholder, _FIGURES)),
)


def aggregate_coverage(
    run: Run,
    date: date | None,
    backfill: bool,
    backfill_from: date | None,
    enforce_limits: bool,
    dry_run: bool,
    yes: bool,
) -> None:
    rt = run.rt
    refuse_together(
        {
            "--date": date,
            "--backfill": backfill,
            "--backfill-from": backfill_from,
            "--enforce-limits": enforce_limits,
        }
    )
    if enforce_limits:
        pruning.enforce_limits(run, dry_run, yes)
        return
    first = backfill_from or steps.first_owed_day(run)
    days = _uncounted_days(run) if backfill else requested_days(rt.today(), date, first)
    for day in steps.each_day(run, "Counting", days):
        figures = _count(rt, day)
        with rt.db.transaction():
            if not dry_run:
                values = {name: figures[name] for name in _FIGURES}
                rt.db.execute(_UPSERT, {"day": day, "now": rt.now(), **values})
            run.counts["days"] += 1
            steps.done(run, day)
        run.console.result(f"{day}{' so far' if day == rt.today() else ''}: {_describe(figures)}")


def _uncounted_days(run: Run) -> list[date]:
    """A day that was counted before it was over is counted again."""
    query = """
        select date from youtube_video_stats_daily_aggregations where calculated_at >= date + 1
    """
    complete = {day for (day,) in run.rt.db.execute(query)}
    days = steps.days_with_readings(run)
    if skipped := len(complete.intersection(days)):
        done = counted(skipped, "day is", "days are")
        run.console.result(f"{done} counted already; --backfill-from counts again.")
    return [day for day in days if day not in complete]


def _count(rt: Runtime, day: date) -> Counter[str]:
    values = video_limits(rt) | {"day": day, "end": start_of(day + timedelta(days=1))}
    # One snapshot, so that the figures add up while the sync is writing.
    with steps.bulk_transaction(rt, "repeatable read"):
        steps.temporary_table(rt, "coverage_channels", _CHANNELS, values)
        rt.db.execute("create index on coverage_channels (id)")
        rt.db.execute("set local enable_sort = off")  # The index has the newest videos first.
        stored = rt.db.execute(_STORED, values, prepare=False).fetchall()
        read = rt.db.execute(_READ, values, prepare=False).fetchall()

    # Every video starts out as missing, and those with a reading are taken off again.
    figures: Counter[str] = Counter()
    for off, kind, profiles, with_videos, videos, removed, before_cutoff in stored:
        figures["total_videos"] += videos
        figures["missing_removed"] += removed
        figures["missing_before_cutoff"] += before_cutoff
        figures[f"missing_{off or 'over_limit'}"] += videos - removed - before_cutoff
        if off != "sync_disabled":
            figures["auto_sync_profiles"] += profiles
        if off is None:
            figures[f"{kind}_profiles"] += with_videos
    for kind, is_short, is_read, reason, videos in read:
        if reason == "not_synced":
            figures["missing_over_limit"] -= videos
            figures["missing_not_synced"] += videos
            figures["eligible_videos"] += videos
            figures[f"{kind}_eligible_videos"] += videos
            if is_read:
                figures["eligible_with_metrics"] += videos
            if is_short:
                figures["shorts_total"] += videos
            if is_short and is_read:
                figures["shorts_with_metrics"] += videos
        if is_read and reason is not None:  # Without a reason, it was published after the day.
            figures["videos_with_metrics"] += videos
            figures[f"missing_{reason}"] -= videos
    return figures


def _describe(figures: Counter[str]) -> str:
    read, eligible = figures["eligible_with_metrics"], figures["eligible_videos"]
    share = f" ({read / eligible:.2%})" if eligible else ""
    missing = ", ".join(f"{reason} {figures[f'missing_{reason}']:,}" for reason in _REASONS)
    return f"{read:,} of {counted(eligible, 'eligible video')} read{share}. Missing: {missing}."
