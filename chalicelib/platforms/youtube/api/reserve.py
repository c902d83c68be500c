"""The share of the quota that is kept for duty work."""

from math import ceil

from chalicelib.core.clock import start_of
from chalicelib.core.runtime import Runtime
from chalicelib.platforms.youtube.api.quota import next_reset, pool_quota
from chalicelib.platforms.youtube.batches import IDS_PER_CALL
from chalicelib.platforms.youtube.channels.eligibility import video_limits

VIDEO_SYNC_HOUR = 14  # UTC

# The tracked channels, those not read today, and the videos that syncs have yet to count.
_DUTY = """
    select count(*), count(*) filter (where (last_scraped_at >= %(day_start)s) is not true), (
        select coalesce(sum(c.video_limit), 0)
        from syncing_channels(%(limit)s, %(pro_limit)s) c
        join youtube_video_syncs s on s.social_profile_id = c.id
        where first_sync_at is not null and (sync_requested_at is not null or %(sync_ahead)s))
    from social_profiles p where platform = 'youtube' and is_plannable(p)
"""


def duty_reserve(rt: Runtime) -> int:
    """The shared units that duty work may still need before the reset. It errs on the high side."""
    now = rt.now()
    day_start = start_of(now.date())
    # The next UTC day, with its own updates, begins before the Pacific one does.
    resets_tomorrow = next_reset(now).date() > now.date()
    sync_ahead = resets_tomorrow and now < day_start.replace(hour=VIDEO_SYNC_HOUR)
    values = video_limits(rt) | {"day_start": day_start, "sync_ahead": sync_ahead}
    tracked, unread, videos = rt.database.fetch(_DUTY, values)
    channels = unread + (tracked if resets_tomorrow else 0)
    beyond_stats_bucket = max(0, ceil(videos / IDS_PER_CALL) - pool_quota(rt, "stats").left)
    uploads = rt.settings.youtube_daily_quota * rt.settings.youtube_upload_reserve_percent // 100
    return int(ceil(channels / IDS_PER_CALL) + beyond_stats_bucket + uploads)


def spare_units(rt: Runtime) -> int:
    """What imports, discovery, bonus work and the feed fallback may still spend today."""
    return max(0, pool_quota(rt, "shared").left - duty_reserve(rt))
