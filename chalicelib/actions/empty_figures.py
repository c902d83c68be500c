"""Why a channel's page has no scores or no publishing times."""

from datetime import timedelta
from typing import NamedTuple

from chalicelib.access.viewers import Viewer
from chalicelib.actions.profiles import find_profile
from chalicelib.core.plurals import counted

_STANDING = """
    select exists (select from youtube_video_syncs
            where social_profile_id = %(id)s and first_sync_at is not null),
        (select count(*) from youtube_videos where social_profile_id = %(id)s
            and removed_at is null),
        (select coalesce(max(readings), 0) from (
            select id from youtube_videos where social_profile_id = %(id)s
            order by published_at desc limit 20) video, lateral (
            select count(*) as readings from youtube_video_daily_metrics
            where youtube_video_id = video.id and date > %(read_since)s) recent)
"""


class WhyEmpty(NamedTuple):
    scores: str
    publishing: str


def why_empty(viewer: Viewer, id: int) -> WhyEmpty:
    rt, settings = viewer.rt, viewer.rt.settings
    if find_profile(viewer, id).video_sync == "off":
        return WhyEmpty(*["Video tracking is off for this channel."] * 2)
    days, needed = settings.video_score_lookback_days, settings.video_score_min_readings
    values = {
        "id": id,
        "read_since": rt.today() - timedelta(days=days),
    }
    is_synced, videos, readings = rt.database.fetch(_STANDING, values)
    if not is_synced:
        return WhyEmpty(*["The channel's first video sync has not finished."] * 2)
    scores = f"A score needs {counted(needed, 'reading')} of the video within {days} days"
    if readings < needed:
        scores += f". The newest videos have {readings} so far, and get one a day."
    else:
        others = settings.video_score_min_group
        scores += f", and {others} such videos in Postbox to compare. It is worked out once a day."
    publishing = "This is worked out each Monday, and the channel has not had its turn yet."
    if videos < (fewest := settings.publishing_stats_min_videos):
        publishing = f"This needs {counted(fewest, 'video')}, and the channel has {videos:,}."
    return WhyEmpty(scores, publishing)
