"""Which channels a command may work on, and the limits that eligibility.sql needs."""

from typing import Any

from chalicelib.core.errors import PostboxError
from chalicelib.core.runtime import Runtime


def video_limits(rt: Runtime) -> dict[str, Any]:
    """The values for `syncing_channels(%(limit)s, %(pro_limit)s)` and `video_channels`."""
    settings = rt.settings
    return {"limit": settings.youtube_max_videos, "pro_limit": settings.youtube_pro_max_videos}


def check_channel(
    rt: Runtime, profile_id: int | None, tracked: bool = False, syncing: bool = False
) -> None:
    """Refuse a command's `--profile-id`, if it was given, unless it names such a channel."""
    if profile_id is None:
        return
    query = "select is_tracked, sync_enabled from video_channels(null, null) where id = %s"
    if (found := rt.db.execute(query, [profile_id]).fetchone()) is None:
        raise PostboxError(
            f"There is no YouTube profile {profile_id}. `postbox profiles:export` lists the ids."
        )
    is_tracked, sync_enabled = found
    if tracked and not is_tracked:
        raise PostboxError(f"Profile {profile_id} is not tracked, or is blocked or erased.")
    if syncing and not sync_enabled:
        raise PostboxError(
            f"The video sync of profile {profile_id} is off. `youtube:enable-sync` switches it on."
        )
