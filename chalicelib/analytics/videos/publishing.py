"""youtube:aggregate-publishing-stats: how a channel's uploads do on each weekday."""

from datetime import timedelta

from chalicelib.analytics.videos import steps
from chalicelib.core.database import scalar
from chalicelib.core.plurals import counted
from chalicelib.platforms.youtube.channels.eligibility import check_channel
from chalicelib.work.run import Run

_QUALIFIED = """
    select array(
        select id from social_profiles p where id = any(%(batch)s) and is_plannable(p) and exists (
            select from youtube_videos where social_profile_id = p.id and removed_at is null
            offset %(min_videos)s - 1))
"""

# Every weekday gets a row, so one that has lost its videos loses its figures too. Counts are
# ranked first and divided by the subscribers afterwards, which keeps ties between hours exact.
# An hour's median is read from the one sort of the channel's videos.
_UPSERT = """
    insert into youtube_publishing_stats as old (
        social_profile_id, day_of_week, best_hour_utc, calculated_on, video_count, shorts_count,
        vfr_median, vfr_p25, vfr_p75, engagement_rate_median, like_to_view_ratio_median,
        hour_distribution)
    select c.id, weekday, case when subscribers > 0 then best_hour end, %(today)s,
        coalesce(regular, 0), coalesce(shorts, 0), views[2] / nullif(subscribers, 0),
        views[1] / nullif(subscribers, 0), views[3] / nullif(subscribers, 0),
        reactions / nullif(subscribers, 0), likes_per_view,
        coalesce(hours, to_jsonb(array_fill(0, array[24])))
    from unnest(%(channels)s::bigint[]) c(id)
    left join subscribers_on(c.id, %(today)s) on true
    cross join lateral (
        with videos as materialized (
            select date_part('isodow', published_at)::integer as weekday,
                date_part('hour', published_at)::integer as hour, is_effective_short as is_short,
                view_count::float8 as views, like_count::float8 as likes, comment_count as comments
            from youtube_videos
            where social_profile_id = c.id and published_at between %(since)s and %(now)s
              and removed_at is null
            order by weekday, hour, views
        ), weekdays as (
            select weekday, count(*) filter (where not is_short) as regular,
                count(*) filter (where is_short) as shorts,
                percentile_cont(array[0.25, 0.5, 0.75]) within group (order by views)
                    filter (where not is_short) as views,
                percentile_cont(0.5) within group (order by likes + comments)
                    filter (where not is_short) as reactions,
                percentile_cont(0.5) within group (order by likes / nullif(views, 0))
                    filter (where not is_short) as likes_per_view,
                uploads_by_hour(array_agg(hour)) as hours
            from videos group by weekday
        ), hours as (
            select weekday, hour, array_agg(views order by views) as views, count(*)::integer as n
            from videos where not is_short and views is not null
            group by weekday, hour having count(*) >= %(min_for_hour)s
        ), best_hours as (
            select distinct on (weekday) weekday, hour as best_hour from hours
            order by weekday, views[(n + 1) / 2] + views[n / 2 + 1] desc, hour
        )
        select * from generate_series(1, 7) weekday
        left join weekdays using (weekday) left join best_hours using (weekday)
    ) figures
    on conflict (social_profile_id, day_of_week) do update
    set best_hour_utc = excluded.best_hour_utc, calculated_on = excluded.calculated_on,
        video_count = excluded.video_count, shorts_count = excluded.shorts_count,
        vfr_median = excluded.vfr_median, vfr_p25 = excluded.vfr_p25, vfr_p75 = excluded.vfr_p75,
        engagement_rate_median = excluded.engagement_rate_median,
        like_to_view_ratio_median = excluded.like_to_view_ratio_median,
        hour_distribution = excluded.hour_distribution,
        prev_video_count = case when old.calculated_on < excluded.calculated_on
            then old.video_count else old.prev_video_count end,
        prev_vfr_median = case when old.calculated_on < excluded.calculated_on
            then old.vfr_median else old.prev_vfr_median end
"""

_DELETE_STALE = "delete from youtube_publishing_stats where social_profile_id = any(%s)"


def aggregate_publishing(run: Run, profile: int | None, dry_run: bool) -> None:
    rt, settings = run.rt, run.rt.settings
    check_channel(rt, profile)
    values = {
        "today": rt.today(),
        "now": rt.now(),
        "since": rt.now() - timedelta(days=settings.publishing_stats_days),
        "min_videos": settings.publishing_stats_min_videos,
        "min_for_hour": settings.publishing_best_hour_min_videos,
    }
    for batch in steps.each_channel_batch(run, "Channels", only=profile):
        with steps.bulk_transaction(rt):
            # A channel's videos rarely share a page, so a bitmap of them is wasted work.
            rt.db.execute("set local enable_bitmapscan = off")
            channels = scalar(rt.db, _QUALIFIED, values | {"batch": batch})
            others = list(set(batch) - set(channels))
            if not dry_run:
                # A plan kept from when the table was empty would scan all of it for each batch.
                rt.db.execute(_DELETE_STALE, [others], prepare=False)
                rt.db.execute(_UPSERT, values | {"channels": channels})
            run.counts.update(channels=len(channels), skipped=len(others))
            run.save_cursor(batch[-1])
    verb = "Would aggregate" if dry_run else "Aggregated"
    run.console.result(f"{verb} the weekdays of {counted(run.counts['channels'], 'channel')}.")
    if skipped := run.counts["skipped"]:
        run.console.result(
            f"No publishing stats for {counted(skipped, 'channel')}: untracked, blocked or with"
            f" fewer than {counted(settings.publishing_stats_min_videos, 'video')}."
        )
