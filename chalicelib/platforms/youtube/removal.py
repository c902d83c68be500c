"""Deletes videos, their readings and old counts, for the prune and expiry commands."""

from datetime import date

from psycopg.sql import SQL

from chalicelib.profiles.file_deletion import delete_files
from chalicelib.work.expiry import Expiry, expire_months
from chalicelib.work.run import Run

# Ids as Postgres writes an array, "{1,2}". Turning them into a list and back slows a prune down.
IdArray = str

# The subqueries hide the arrays from the planner, which would estimate each id in each partition.
_DELETE_READINGS = """
    delete from youtube_video_daily_metrics
    where youtube_video_id = any(array(select unnest(%s::integer[])))
"""

# A channel that loses videos has to start with its newest uploads if it is synced again.
_DELETE_VIDEOS = """
    with deleted as (
        delete from youtube_videos v where id = any(array(select unnest(%s::integer[])))
        returning social_profile_id, thumbnail_keys(v) as keys
    ), reset as (
        update youtube_video_syncs set first_sync_at = null
        where social_profile_id in (select social_profile_id from deleted)
    )
    select keys from deleted
"""

OLD_VIDEO_COUNTS = Expiry(
    """select count(*) from youtube_videos
    where social_profile_id = any(%(profiles)s) and stats_read_at < %(before)s
      and num_nonnulls(view_count, like_count, comment_count) > 0""",
    """update youtube_videos set view_count = null, like_count = null, comment_count = null
    where social_profile_id = any(%(profiles)s) and stats_read_at < %(before)s
      and num_nonnulls(view_count, like_count, comment_count) > 0""",
)

OLD_RELATED_COUNTS = Expiry(
    """select count(followers_count) from youtube_related_channels
    where social_profile_id = any(%(profiles)s) and found_at < %(before)s""",
    """update youtube_related_channels set followers_count = null
    where social_profile_id = any(%(profiles)s) and found_at < %(before)s
      and followers_count is not null""",
)


def delete_readings(run: Run, video_ids: IdArray) -> int:
    return run.rt.db.execute(_DELETE_READINGS, [video_ids], prepare=False).rowcount


def delete_videos(run: Run, video_ids: IdArray) -> int:
    """Call it in a transaction. The files go before the commit, so a crash leaves no orphans."""
    deleted = run.rt.db.execute(_DELETE_VIDEOS, [video_ids], prepare=False)
    keys = [key for (video_keys,) in deleted for key in video_keys]
    failed = len(delete_files(run.rt, keys))
    run.counts.update(files=len(keys) - failed, files_failed=failed)
    return deleted.rowcount


def expire_video_readings(run: Run, before: date, dry_run: bool) -> None:
    truncate = SQL("truncate youtube_video_daily_metrics_{month}")
    expire_months(run, "video_readings", "youtube_video_daily_metrics", truncate, before, dry_run)
