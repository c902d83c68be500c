"""Videos, when a channel publishes them, its related channels, and coverage."""

from datetime import date, datetime
from typing import Annotated, Literal

from pydantic import Field

from chalicelib.access.viewers import Viewer
from chalicelib.core.errors import UsageError
from chalicelib.core.fields import Model, ShortText
from chalicelib.platforms.youtube.videos import video_commands
from chalicelib.profiles.columns import PROFILE_URL, SHOWN
from chalicelib.web.operations.calling import Done, Id, as_command
from chalicelib.web.operations.listing import Query
from chalicelib.web.operations.profiles import find_profile
from chalicelib.web.operations.scope import in_sight, require_all_workspaces, rows_in_sight

VideoId = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{1,64}$")]

_ORDERS = {"newest": "profile_id, published_at desc, id desc", "views": "views desc, id desc"}

_VIDEO_COLUMNS = """r.video_id, r.profile_id, r.title, r.published_at, r.duration_seconds,
    r.is_effective_short as is_short, r.view_count, r.like_count, r.comment_count, r.removed_at,
    scored.score, scored.outlier_multiple, scored.date as scored_on"""


class VideoFilter(Model):
    profile_id: Id | None = None
    workspace: ShortText | None = None
    order: Literal["newest", "views"] = Field("newest", description="`views` needs `profile_id`.")


class Video(Model):
    video_id: str
    profile_id: int
    title: str | None
    published_at: datetime
    duration_seconds: int | None
    is_short: bool
    view_count: int | None
    like_count: int | None
    comment_count: int | None
    score: float | None
    outlier_multiple: float | None
    scored_on: date | None
    removed_at: datetime | None


class ShortMark(Model):
    mark: Literal["short", "regular", "auto"]


class Weekday(Model):
    day_of_week: int = Field(description="In UTC; 1 is Monday.")
    video_count: int
    shorts_count: int
    best_hour_utc: int | None
    vfr_median: float | None = Field(description="Views per subscriber.")
    vfr_p25: float | None
    vfr_p75: float | None
    engagement_rate_median: float | None
    like_to_view_ratio_median: float | None
    prev_vfr_median: float | None
    prev_video_count: int | None
    hour_distribution: list[int]
    calculated_on: date


class RelatedChannel(Model):
    rank: int
    profile_id: int | None = Field(description="Null unless this token may see the profile.")
    handle: str | None
    title: str | None
    url: str
    followers_count: int | None
    source: Literal["featured", "search"]
    score: float


class Coverage(Model):
    date: date
    coverage_percent: float | None
    eligible_videos: int
    eligible_with_metrics: int
    total_videos: int
    videos_with_metrics: int
    missing_removed: int
    missing_sync_disabled: int
    missing_tracking_disabled: int
    missing_before_cutoff: int
    missing_over_limit: int
    missing_not_synced: int
    auto_sync_profiles: int
    pro_profiles: int
    standard_profiles: int
    pro_eligible_videos: int
    standard_eligible_videos: int
    shorts_total: int
    shorts_with_metrics: int


def list_videos(viewer: Viewer, given: VideoFilter) -> Query[Video]:
    """List videos by channel, with their newest counts and score"""
    if given.order != "newest" and given.profile_id is None:
        raise UsageError("order: Only one channel's videos can be ordered by views.")
    videos = rows_in_sight(viewer, "youtube_videos", given.workspace)
    return Query(
        Video,
        viewer.rt,
        f"(select *, coalesce(view_count, -1) as views from {videos} v)",
        _ORDERS[given.order],
        columns=_VIDEO_COLUMNS,
        joins="left join latest_video_score(r.id) scored on true",
    ).only(profile_id=given.profile_id)


def mark_short(viewer: Viewer, id: VideoId, given: ShortMark) -> Done:
    """Mark a video as a Short or a regular one, or leave that to detection"""
    return as_command(viewer, video_commands.mark_short, video_id=id, mark=given.mark)


def list_publishing(viewer: Viewer, id: Id) -> Query[Weekday]:
    """List how a channel's uploads do on each weekday"""
    weekdays = Query(Weekday, viewer.rt, "youtube_publishing_stats", "day_of_week")
    return weekdays.only(social_profile_id=find_profile(viewer, id).id)


def list_related(viewer: Viewer, id: Id) -> Query[RelatedChannel]:
    """List a channel's related channels"""
    related = f"""(
        select link.*, handle, title, {PROFILE_URL} as url,
            case when {in_sight(viewer, "p")} then p.id end as profile_id
        from youtube_related_channels link join social_profiles p on p.id = related_profile_id
        where {SHOWN})"""
    channels = Query(RelatedChannel, viewer.rt, related, "rank, url")
    return channels.only(social_profile_id=find_profile(viewer, id).id)


def list_coverage(viewer: Viewer) -> Query[Coverage]:
    """List by day how many videos got a reading, and why the others did not"""
    require_all_workspaces(viewer)
    return Query(Coverage, viewer.rt, "youtube_video_stats_daily_aggregations", "date desc")
