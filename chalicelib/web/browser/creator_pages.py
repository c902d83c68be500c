"""Profiles, leaderboards, comparisons and coverage."""

import mimetypes
from datetime import timedelta
from typing import Literal

from chalice.app import Response
from pydantic import Field

from chalicelib.actions import daily, identity, profiles, waits, youtube_videos
from chalicelib.actions.models import Id
from chalicelib.actions.workspaces import list_workspaces
from chalicelib.analytics.boards.metrics import METRICS
from chalicelib.core.database import scalar
from chalicelib.core.errors import Refusal
from chalicelib.core.fields import Model
from chalicelib.web.browser import charts, roster_pages
from chalicelib.web.browser.platform_parts import PARTS
from chalicelib.web.browser.rendering import HEADERS, render
from chalicelib.web.browser.report_pages import events_of_profile
from chalicelib.web.browser.visits import Visit
from chalicelib.work.waits import About

_LARGEST_PICTURE = 4_000_000  # In base64, that still fits into Lambda's reply.


class History(Model):
    days: int = Field(90, ge=1, le=3650)
    metric: Literal[
        "followers_count", "following_count", "post_count", "video_count", "view_count"
    ] = "followers_count"


def _series(visit: Visit, profile: profiles.Profile, history: History) -> charts.Series:
    since = visit.rt.today() - timedelta(days=history.days)
    filters = profiles.ReadingFilter(profile_id=profile.id, since=since)
    readings = profiles.list_readings(visit.viewer, filters).first(history.days + 1)
    points = [(reading.date, getattr(reading, history.metric)) for reading in readings]
    return charts.Series(profile.label, points)


def profile(visit: Visit, id: Id) -> Response:
    viewer, history = visit.viewer, visit.query_as(History)
    shown = profiles.show_profile(viewer, id)
    parts = PARTS[shown.platform]
    events = events_of_profile(visit, id)
    flags = [(event.occurred_at.date(), event.summary) for event in events]
    return render(
        visit,
        "profile",
        profile=shown,
        handles=identity.show_handles(viewer, id),
        waits=waits.waits(viewer, About(profile_id=id)),
        history=history,
        since=visit.rt.today() - timedelta(days=history.days),
        parts=parts,
        events=events,
        chart=charts.line_chart([_series(visit, shown, history)], visit.rt.today(), flags=flags),
        **parts.load(visit, id),
        **roster_pages.for_profile(visit, id),
    )


def picture(visit: Visit, id: Id) -> Response:
    query = "select thumbnail_path from social_profiles where id = %s"
    key = scalar(visit.rt.db, query, [profiles.find_profile(visit.viewer, id).id])
    content = visit.rt.storage.get(key) if key else None
    if content is None or len(content) > _LARGEST_PICTURE:
        raise Refusal(404, "not_found", "This profile has no picture.")
    kind = mimetypes.guess_type(key)[0] or "image/webp"  # Python 3.11 does not know that one.
    return Response(
        content, {**HEADERS, "Content-Type": kind, "Cache-Control": "private, max-age=3600"}
    )


def leaderboards(visit: Visit) -> Response:
    choice = visit.query_as(daily.BoardChoice)
    counts = PARTS[choice.platform].counts
    metrics = [name for name, ranking in METRICS.items() if ranking.reads in counts]
    if choice.metric not in metrics:  # Left over from the other platform's board.
        choice.metric = metrics[0]
    return render(
        visit,
        "leaderboards",
        places=visit.page_of(daily.list_leaderboard(visit.viewer, choice), 100),
        choice=choice,
        metrics=metrics,
        platforms=list(PARTS),
        is_change=METRICS[choice.metric].days is not None,
        workspaces=list_workspaces(visit.viewer).first(500),
    )


def coverage(visit: Visit) -> Response:
    listing = youtube_videos.list_coverage(visit.viewer)
    recent = listing.first(90)
    series = charts.Series("Coverage", [(day.date, day.coverage_percent) for day in recent[::-1]])
    chart = charts.line_chart([series], recent[0].date, "%") if recent else None
    return render(visit, "coverage", days=visit.page_of(listing, 14), recent=recent, chart=chart)
