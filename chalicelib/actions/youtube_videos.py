"""YouTube's videos: their tracking, when a channel publishes them, related channels, coverage."""

from datetime import date, datetime
from typing import Annotated, Literal

from psycopg.sql import SQL
from pydantic import Field

from chalicelib.access.viewers import Viewer
from chalicelib.actions.content import Basis
from chalicelib.actions.listing import Query
from chalicelib.actions.models import Done, Id
from chalicelib.actions.profile_rows import RowFilter, matching_rows
from chalicelib.actions.profiles import find_profile
from chalicelib.actions.scope import profiles_in_sight, require_all_workspaces
from chalicelib.core.errors import PostboxError, UsageError
from chalicelib.core.fields import Model
from chalicelib.platforms.youtube.channels import sync_modes
from chalicelib.platforms.youtube.videos import short_marks

VideoId = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{1,64}$")]

_ORDERS = {"newest": "profile_id, published_at desc, id desc", "views": "views desc, id desc"}

_VIDEOS = SQL("select *, coalesce(view_count, -1) as views from ({in_sight}) videos")

_VIDEO_DETAILS = """
    select page.id, views, video_id, profile_id, page.title, page.published_at, duration_seconds,
        is_effective_short as is_short, page.view_count, page.like_count, page.comment_count,
        removed_at, scored.score, scored.date as scored_on,
        figures.outlier_multiple, outlier_basis, outlier_age_days,
        content_url(p.platform, video_id) as url,
        p.handle, p.title as profile_title, profile_url(p) as profile_url
    from page left join latest_video_score(page.id) scored on true
    left join social_profiles p on p.id = page.profile_id
    left join lateral (
        select * from content_figures
        where social_profile_id = page.profile_id and content_id = page.video_id limit 1
    ) figures on true
"""

_RELATED = SQL("""
    select link.*, handle, external_id, title, profile_url(p) as url,
        (select id from ({in_sight}) seen where seen.id = p.id) as profile_id
    from youtube_related_channels link join social_profiles p on p.id = related_profile_id
    where is_visible(p)
""")


class VideoFilter(RowFilter):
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
    outlier_basis: Basis | None = Field(description="Which views the multiple compares.")
    outlier_age_days: int | None = Field(description="The same age; 0 is the day of upload.")
    url: str
    handle: str | None
    profile_title: str | None
    profile_url: str | None


class VideoSync(Model):
    mode: sync_modes.Mode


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


def list_videos(viewer: Viewer, filters: VideoFilter) -> Query[Video]:
    """List videos by channel, with their newest counts and score"""
    if filters.order != "newest" and filters.profile_id is None:
        raise UsageError("order: Only one channel's videos can be ordered by views.")
    source = _VIDEOS.format(
        in_sight=matching_rows(viewer, "youtube_videos", "published_at", filters)
    )
    videos = Query(Video, viewer.rt, source, _ORDERS[filters.order], details=_VIDEO_DETAILS)
    return videos.only(profile_id=filters.profile_id)


def set_video_sync(viewer: Viewer, id: Id, change: VideoSync) -> Done:
    """Switch a channel's video tracking off, on, or to PRO"""
    profile = find_profile(viewer, id)
    if profile.platform != "youtube":
        raise PostboxError("Only YouTube channels have video tracking.")
    if change.mode != "off" and profile.state not in ("tracked", "missing"):
        raise PostboxError(f"This channel is {profile.state}, so its videos cannot be tracked.")
    sync_modes.set_mode(viewer.rt, id, change.mode, viewer.user_id)
    mode = change.mode.replace("pro", "PRO")
    return Done(message=f"The video tracking of {profile.label} is {mode}.")


def mark_short(viewer: Viewer, id: VideoId, change: ShortMark) -> Done:
    """Mark a video as a Short or a regular one, or leave that to detection"""
    is_short = short_marks.set_mark(viewer.rt, id, change.mark)
    return Done(message=f"{id} counts as a {'Short' if is_short else 'regular video'}.")


def list_publishing(viewer: Viewer, id: Id) -> Query[Weekday]:
    """List how a channel's uploads do on each weekday"""
    weekdays = Query(Weekday, viewer.rt, "select * from youtube_publishing_stats", "day_of_week")
    return weekdays.only(social_profile_id=find_profile(viewer, id).id)


def list_related(viewer: Viewer, id: Id) -> Query[RelatedChannel]:
    """List a channel's related channels"""
    source = _RELATED.format(in_sight=profiles_in_sight(viewer))
    channels = Query(RelatedChannel, viewer.rt, source, "rank, url")
    return channels.only(social_profile_id=find_profile(viewer, id).id)


def list_coverage(viewer: Viewer) -> Query[Coverage]:
    """List by day how many videos got a reading, and why the others did not"""
    require_all_workspaces(viewer)
    source = "select * from youtube_video_stats_daily_aggregations"
    return Query(Coverage, viewer.rt, source, "date desc")
