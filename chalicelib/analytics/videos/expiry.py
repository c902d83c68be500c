"""youtube:expire-stats: deletes the statistics that YOUTUBE_STATS_RETENTION_DAYS no longer allows.

Every step can be repeated. Only the walk through the channels keeps a cursor.
"""

from datetime import timedelta

from psycopg.sql import SQL

from chalicelib.analytics.videos import steps
from chalicelib.platforms.youtube import removal
from chalicelib.profiles.reading_expiry import OLD_READINGS
from chalicelib.work.clock_jumps import time_for_deleting
from chalicelib.work.expiry import Expiry, expire_months
from chalicelib.work.run import Run

_OF_CHANNELS = {
    "channel_readings": OLD_READINGS,
    "video_counts": removal.OLD_VIDEO_COUNTS,
    "related_counts": removal.OLD_RELATED_COUNTS,
    "publishing_stats": Expiry(
        """select count(*) from youtube_publishing_stats
        where social_profile_id = any(%(profiles)s) and calculated_on < %(before)s""",
        """delete from youtube_publishing_stats
        where social_profile_id = any(%(profiles)s) and calculated_on < %(before)s""",
    ),
}

_OF_PLATFORM = {
    "rollups": Expiry(
        """select count(*) from dashboard_daily_rollups
        where platform = 'youtube'
          and least(reading_date, followers_date, views_date) < %(before)s""",
        """delete from dashboard_daily_rollups
        where platform = 'youtube'
          and least(reading_date, followers_date, views_date) < %(before)s""",
    ),
    "leaderboards": Expiry(
        "select count(*) from leaderboards where platform = 'youtube' and date < %(before)s",
        "delete from leaderboards where platform = 'youtube' and date < %(before)s",
    ),
    # A board shows readings from up to a week before its day.
    "partly_expired_boards": Expiry(
        """select count(*) from leaderboards
        where platform = 'youtube' and date >= %(before)s and %(before)s > any(reading_dates)""",
        """update leaderboards set (profile_ids, metric_values, reading_dates) = (
            select coalesce(array_agg(id order by place), '{}'),
                coalesce(array_agg(value order by place), '{}'),
                coalesce(array_agg(read_on order by place), '{}')
            from unnest(profile_ids, metric_values, reading_dates)
                with ordinality places (id, value, read_on, place)
            where read_on >= %(before)s)
        where platform = 'youtube' and date >= %(before)s and %(before)s > any(reading_dates)""",
    ),
}


def expire_stats(run: Run, dry_run: bool) -> None:
    days = run.rt.settings.youtube_stats_retention_days
    if days is None:
        run.console.result("YOUTUBE_STATS_RETENTION_DAYS is not set, so all statistics are kept.")
        return
    first = time_for_deleting(run).date() - timedelta(days=days - 1)
    removal.expire_video_readings(run, first, dry_run)
    truncate = SQL("truncate youtube_video_scores_{month}")
    expire_months(run, "scores", "youtube_video_scores", truncate, first, dry_run)
    for batch in steps.each_channel_batch(run, "Channels"):
        with steps.bulk_transaction(run.rt):
            for name, expiry in _OF_CHANNELS.items():
                run.counts[name] += expiry.apply(run.rt, first, batch, dry_run)
            run.save_cursor(batch[-1])
    for name, expiry in _OF_PLATFORM.items():
        run.counts[name] += expiry.apply(run.rt, first, [], dry_run)
    found = ", ".join(f"{n:,} {name.replace('_', ' ')}" for name, n in sorted(run.counts.items()))
    run.console.result(f"{'Would delete' if dry_run else 'Deleted'} from before {first}: {found}.")
