"""eligibility.sql with this installation's limits filled in, as pieces of a FROM clause."""

from chalicelib.core.errors import PostboxError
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


def check_channel(
    rt: Runtime, profile_id: int | None, tracked: bool = False, syncing: bool = False
) -> None:
    """Refuse a command's `--profile-id`, if it was given, unless it names such a channel."""
    if profile_id is None:
        return
    query = f"select is_tracked, sync_enabled from {video_channels(rt)} where id = %s"
    if (found := rt.db.execute(query, [profile_id]).fetchone()) is None:
        raise PostboxError(
            f"There is no YouTube profile {profile_id}. `postbox profiles:export` lists the ids."
        )
    if tracked and not found[0]:
        raise PostboxError(f"Profile {profile_id} is not tracked, or is blocked or erased.")
    if syncing and not found[1]:
        raise PostboxError(
            f"The video sync of profile {profile_id} is off. `youtube:enable-sync` switches it on."
        )
