"""The ranking of videos and posts, and a video's page."""

from datetime import timedelta

from chalice.app import Response

from chalicelib.actions import content, video_curves
from chalicelib.actions.profiles import find_profile
from chalicelib.actions.workspaces import list_workspaces
from chalicelib.actions.youtube_videos import VideoId
from chalicelib.platforms.content import KINDS
from chalicelib.web.browser import charts
from chalicelib.web.browser.rendering import render
from chalicelib.web.browser.visits import Visit

_QUICK_PERIODS = (7, 30, 90)


def ranking(visit: Visit) -> Response:
    viewer, filters = visit.viewer, visit.query_as(content.ContentFilter)
    kinds = content.kinds_of(filters.platform)
    if filters.kind not in kinds:  # Left over from the other platform.
        filters.kind = None
    return render(
        visit,
        "content",
        rows=visit.page_of(content.list_content(viewer, filters)),
        filters=filters,
        profile=filters.profile_id and find_profile(viewer, filters.profile_id),
        platforms=list(KINDS),
        kinds=kinds,
        periods={days: visit.rt.today() - timedelta(days=days - 1) for days in _QUICK_PERIODS},
        workspaces=list_workspaces(viewer).first(500),
        is_behind=content.is_behind(viewer, filters.workspace),
    )


def video(visit: Visit, id: VideoId) -> Response:
    viewer = visit.viewer
    shown = video_curves.show_video(viewer, id)
    of_channel = content.ContentFilter(profile_id=shown.profile_id, order="newest")
    ranked = content.list_content(viewer, of_channel).only(content_id=id).first(1)
    curve = video_curves.list_curve(viewer, id)
    points = curve.first(len(curve.rows) + 1)
    return render(
        visit,
        "video",
        video=shown,
        figures=next(iter(ranked), None),
        chart=_curve_chart(points),
        has_usual=any(point.usual_views is not None for point in points),
    )


def _curve_chart(points: list[video_curves.CurvePoint]) -> charts.Chart | None:
    """The days are the video's own, and the axis counts them from its upload."""
    known = [p for p in points if p.view_count is not None or p.usual_views is not None]
    if not known:
        return None
    own = [(p.date, p.view_count) for p in known if p.view_count is not None]
    usual = [(p.date, p.usual_views and round(p.usual_views)) for p in points]
    series = [charts.Series("This video", own), charts.Series("Usual at this age", usual)]
    first = known[0]
    # The chart has four labels, which a multiple of three days puts on whole days.
    step = max(-((first.age_days - known[-1].age_days) // 3), 1)
    chart = charts.line_chart(series, first.date + timedelta(days=3 * step))
    if chart:
        chart.x_ticks = [(100 * n / 3, f"Day {first.age_days + n * step}") for n in range(4)]
    return chart
