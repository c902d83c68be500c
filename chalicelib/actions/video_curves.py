"""One video, and its views at each age beside those that are usual for its channel."""

from datetime import date, timedelta

from pydantic import Field

from chalicelib.access.viewers import Viewer
from chalicelib.actions.listing import Fixed
from chalicelib.actions.youtube_videos import Video, VideoFilter, VideoId, list_videos
from chalicelib.analytics.content import figures
from chalicelib.core.database import scalar
from chalicelib.core.fields import Model
from chalicelib.core.refusals import NotFound

_FIRST_DAYS = 14  # A young video's curve shows what is usual for this long.


class CurvePoint(Model):
    age_days: int = Field(description="In UTC days; 0 is the day of upload.")
    date: date
    view_count: int | None = Field(description="Null on a day without a reading.")
    usual_views: float | None = Field(
        description="The median of the channel's other videos of this format at this age."
    )


def show_video(viewer: Viewer, id: VideoId) -> Video:
    """Show one video"""
    query = "select social_profile_id from youtube_videos where video_id = %s"
    if (profile_id := scalar(viewer.rt.db, query, [id])) is None:
        raise NotFound("video")
    return list_videos(viewer, VideoFilter(profile_id=profile_id)).only(video_id=id).one("video")


def list_curve(viewer: Viewer, id: VideoId) -> Fixed[CurvePoint]:
    """List a video's views by day, beside its channel's usual views at that age"""
    rt, video = viewer.rt, show_video(viewer, id)
    curves = figures.curves_of(rt, video.profile_id)
    own = curves.get(id, figures.Curve((), ()))
    others = [
        item for item in figures.items_of(rt, video.profile_id, curves) if item.content_id != id
    ]
    peers = figures.peers_of(rt, others, "short" if video.is_short else "video")
    read = dict(zip(own.ages, own.views, strict=True))
    first = min(read) if min(read, default=0) > _FIRST_DAYS else 0
    points = [
        {
            "age_days": age,
            "date": video.published_at.date() + timedelta(days=age),
            "view_count": read.get(age),
            "usual_views": peers.usual_at(age),
        }
        for age in range(first, max(*read, _FIRST_DAYS) + 1 if read else first)
    ]
    return Fixed(CurvePoint, points)
