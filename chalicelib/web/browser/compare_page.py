"""Up to four profiles side by side, from a day that they all have."""

from contextlib import suppress
from datetime import date
from typing import Annotated, Literal, NamedTuple

from chalice.app import Response
from pydantic import BeforeValidator, Field

from chalicelib.actions import profiles
from chalicelib.actions.models import Id
from chalicelib.actions.periods import Period
from chalicelib.analytics.periods import Span, count_over
from chalicelib.core.fields import ShortText, split_words
from chalicelib.core.refusals import NotFound
from chalicelib.web.browser import charts
from chalicelib.web.browser.rendering import render
from chalicelib.web.browser.report_pages import usual_periods
from chalicelib.web.browser.visits import Visit

MAX_COMPARED = 4


class Comparison(Period):
    ids: Annotated[list[Id], Field(max_length=MAX_COMPARED), BeforeValidator(split_words)] = Field(
        default_factory=list
    )
    days: int = Field(90, ge=1, le=3650)
    metric: Literal[
        "followers_count", "following_count", "post_count", "video_count", "view_count"
    ] = "followers_count"
    scale: Literal["percent", "count"] = "percent"
    q: ShortText | None = None


class Compared(NamedTuple):
    profile: profiles.Profile
    span: Span | None  # None if it has no count on the common day.
    counts: charts.Series

    @property
    def percent(self) -> charts.Series:
        start = self.span.start_value if self.span else 0
        points = [
            (day, 100 * (value / start - 1) if start and value is not None else None)
            for day, value in self.counts.points
        ]
        return self.counts._replace(points=points)


def compare(visit: Visit) -> Response:
    rt, filters = visit.rt, visit.query_as(Comparison)
    first, last = filters.days_covered(rt.today(), filters.days)
    ids = list(dict.fromkeys(filters.ids))
    chosen = _still_there(visit, ids)
    spans = [count_over(rt, each.id, filters.metric, first, last) for each in chosen]
    # A profile with a single reading has no line, and must not cut the others' short.
    start = max(
        (span.start_date for span in spans if span and span.change is not None), default=first
    )
    compared = [_from_day(visit, each, filters.metric, start, last) for each in chosen]
    edge = min(last, rt.today())
    search = profiles.ProfileFilter(q=filters.q, state=None if filters.q else "tracked")
    return render(
        visit,
        "compare",
        compared=compared,
        gone=len(ids) - len(chosen),
        filters=filters,
        first=first,
        start=start,
        last=last,
        periods=usual_periods(rt.today()),
        has_room=len(compared) < MAX_COMPARED,
        found=profiles.list_profiles(visit.viewer, search).first(8),
        together=charts.line_chart([each.percent for each in compared], edge, "%"),
        apart=[charts.line_chart([each.counts], edge) for each in compared],
    )


def _still_there(visit: Visit, ids: list[int]) -> list[profiles.Profile]:
    found = []
    for id in ids:
        with suppress(NotFound):
            found.append(profiles.find_profile(visit.viewer, id))
    return [profile for profile in found if profile.state != "erased"]


def _from_day(
    visit: Visit, profile: profiles.Profile, metric: str, start: date, last: date
) -> Compared:
    span = count_over(visit.rt, profile.id, metric, start, last)
    if span is None or span.start_date != start:
        return Compared(profile, None, charts.Series(profile.label, []))
    filters = profiles.ReadingFilter(profile_id=profile.id, since=start, until=last)
    readings = profiles.list_readings(visit.viewer, filters).pick(["date", metric])
    counts = {row[0]: row[1] for row in readings}
    counts |= {start: span.start_value, span.end_date: span.end_value}
    return Compared(profile, span, charts.Series(profile.label, sorted(counts.items())))
