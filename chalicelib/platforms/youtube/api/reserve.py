"""The share of the quota that is kept for duty work."""

from math import ceil

from chalicelib.core.clock import start_of
from chalicelib.core.runtime import Runtime
from chalicelib.platforms.youtube.api.quota import next_reset, pool_quota
from chalicelib.platforms.youtube.batches import IDS_PER_CALL
from chalicelib.platforms.youtube.channels.eligibility import syncing_channels, video_channels

VIDEO_SYNC_HOUR = 14  # UTC


def duty_reserve(rt: Runtime) -> int:
    """The shared units that duty work may still need before the reset. It errs on the high side."""
    now = rt.now()
    reset, day_start = next_reset(now), start_of(now.date())
    tracked, unread, videos = rt.database.fetch(
        f"""
        select count(*), count(*) filter (where (last_scraped_at >= %(day_start)s) is not true), (
            select coalesce(sum(c.video_limit), 0)
            from {syncing_channels(rt)} join youtube_video_syncs s on s.social_profile_id = c.id
            where first_sync_at is not null and (sync_requested_at is not null or %(sync_ahead)s))
        from {video_channels(rt)} where c.is_tracked""",
        {
            "day_start": day_start,
            "sync_ahead": now < day_start.replace(hour=VIDEO_SYNC_HOUR)
            and reset.date() > now.date(),
        },
    )
    # The next UTC day, with its own updates, begins before the Pacific one does.
    channels = unread + (tracked if reset.date() > now.date() else 0)
    beyond_stats_bucket = max(0, ceil(videos / IDS_PER_CALL) - pool_quota(rt, "stats").left)
    uploads = rt.settings.youtube_daily_quota * rt.settings.youtube_upload_reserve_percent // 100
    return int(ceil(channels / IDS_PER_CALL) + beyond_stats_bucket + uploads)


def spare_units(rt: Runtime) -> int:
    """What imports, discovery, bonus work and the feed fallback may still spend today."""
    return max(0, pool_quota(rt, "shared").left - duty_reserve(rt))
