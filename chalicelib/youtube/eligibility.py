"""eligibility.sql with this installation's limits filled in, as pieces of a FROM clause."""

from chalicelib.core.runtime import Runtime

# The eligible videos `v` of the channels `c`.
ELIGIBLE_VIDEOS = "eligible_videos(c.id, c.start_date, c.video_limit) v"

# The latest known subscriber count of the channel `c`.
FOLLOWERS = """(
    select followers_count from social_profile_daily_metrics
    where social_profile_id = c.id and followers_count is not null order by date desc limit 1)"""


def video_channels(rt: Runtime) -> str:
    """Every YouTube channel, as `c`."""
    settings = rt.settings
    return f"video_channels({settings.youtube_max_videos:d}, {settings.youtube_pro_max_videos:d}) c"


def syncing_channels(rt: Runtime) -> str:
    """The channels whose videos are synced, as `c`."""
    return f"(select * from {video_channels(rt)} where is_tracked and sync_enabled) c"
