"""What a set of profiles did in a period. Every figure comes from period_figures()."""

from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Literal

from psycopg.rows import dict_row
from psycopg.sql import SQL, Composable
from pydantic import Field

from chalicelib.access.viewers import Viewer
from chalicelib.actions.listing import Query
from chalicelib.actions.periods import Period
from chalicelib.actions.profile_filters import ProfileCriteria
from chalicelib.actions.profile_matching import matching_profiles
from chalicelib.analytics.periods import LONGEST_LINE_DAYS
from chalicelib.core.fields import Model
from chalicelib.core.runtime import Runtime
from chalicelib.profiles.columns import Platform

Order = Literal["handle", "change"]

_USUAL_DAYS = 30
_MOST_CHART_STEPS = 31
_FEWEST_CHART_STEPS = 4
_CHART_COUNTS = 10_000  # Each day on the chart costs a count of every profile.

# The filter is applied once, so that all parts of a report cover the same profiles.
_IDS = SQL("""
    select count(*), coalesce(array_agg(id), '{{}}')::text from social_profiles p
    where is_visible(p) and id in (select id from ({profiles}) matching)
""")
_CHOSEN = SQL("select * from social_profiles where id = any({ids}::bigint[])")

_BY_HANDLE = SQL("""
    select id as profile_id, coalesce(handle, external_id, '') as place from ({profiles}) p
""")
# The largest gain comes first, and an unknown change last.
_BY_CHANGE = SQL("""
    select id as profile_id, coalesce(-change, 9223372036854775807) as place from ({profiles}) p
    left join count_over(id, 'followers_count', %(first)s::date, %(last)s::date) on true
""")

_DETAILS = """
    select page.*, platform, coalesce(handle, lost_handle) as handle, title, profile_url(p) as url,
        figures.*
    from page join social_profiles p on p.id = profile_id,
        period_figures(p.id, platform, %(first)s::date, %(last)s::date) figures
"""

_TOTALS = SQL("""
    select %(first)s::date as first_day, %(last)s::date as last_day, count(*) as profiles,
        sum(followers_start) filter (where followers_change is not null) as followers_start,
        sum(followers_end) filter (where followers_change is not null) as followers_end,
        sum(followers_change) as followers_change, count(followers_change) as followers_covered,
        count(followers_change) filter (where estimated) as estimated,
        count(followers_change) filter (where partial) as partial,
        count(followers_change) filter (where within_rounding) as within_rounding,
        sum(views_gained) as views_gained, count(views_gained) as views_covered,
        count(views_gained) filter (where views_estimated) as views_estimated,
        count(views_gained) filter (where views_partial) as views_partial,
        sum(posts_published) as posts_published, count(posts_published) as posts_covered,
        count(posts_published) filter (where posts_estimated) as posts_estimated,
        count(posts_published) filter (where posts_partial) as posts_partial
    from ({profiles}) p, period_figures(id, platform, %(first)s::date, %(last)s::date)
""")

# A profile counts with its start until its history begins, and with its last reading where no line
# can be drawn. The chart therefore moves only when followers do, and ends at the total.
_FOLLOWERS_BY_DAY = SQL("""
    with covered as materialized (
        select id, span.* from ({profiles}) p,
            count_over(id, 'followers_count', %(first)s::date, %(last)s::date) span
        where change is not null)
    select day, sum(case
        when day <= start_date then start_value when day >= end_date then end_value
        else coalesce(
            (select value::bigint from count_on(id, 'followers_count', day, %(line)s, %(line)s)),
            (select value from known_counts(id, 'followers_count')
                where date <= day order by date desc limit 1)) end)::float8
    from covered, unnest(%(days)s::date[]) day group by day order by day
""")


class ReportFilter(ProfileCriteria, Period):
    order: Order = Field("handle", description="`change` puts the largest gain first.")


class ReportRow(Model):
    profile_id: int
    platform: Platform
    handle: str | None
    title: str | None
    url: str | None
    followers_start: int | None
    followers_end: int | None
    followers_change: int | None = Field(description="Null with fewer than two known days.")
    followers_change_percent: float | None
    start_date: date | None = Field(description="The day of `followers_start`.")
    end_date: date | None
    estimated: bool = Field(description="The start or the end lies between two readings.")
    partial: bool = Field(description="The history starts or ends inside the period.")
    within_rounding: bool = Field(description="The change is at most one step of `rounding`.")
    rounding: int | None = Field(description="The step in which followers move. Null if exact.")
    views_gained: int | None
    views_estimated: bool
    views_partial: bool
    posts_published: int | None = Field(description="Posts or videos, less those deleted.")
    posts_estimated: bool
    posts_partial: bool


class Totals(Model):
    """Sums of the rows. `…_covered`, `estimated` and the like count the profiles in a sum."""

    first_day: date
    last_day: date
    profiles: int
    followers_start: int | None
    followers_end: int | None
    followers_change: int | None
    followers_covered: int
    estimated: int
    partial: int
    within_rounding: int
    views_gained: int | None
    views_covered: int
    views_estimated: int
    views_partial: int
    posts_published: int | None
    posts_covered: int
    posts_estimated: int
    posts_partial: int


class Summary(Model):
    period: Totals
    before: Totals = Field(description="As long as the period, and ending on its first day.")


@dataclass
class Report:
    rt: Runtime
    profiles: Composable
    size: int
    first: date
    last: date

    @property
    def _days(self) -> dict[str, object]:
        return {"first": self.first, "last": self.last}

    def rows(self, order: Order) -> Query[ReportRow]:
        source = (_BY_HANDLE if order == "handle" else _BY_CHANGE).format(profiles=self.profiles)
        return Query(ReportRow, self.rt, source, "place, profile_id", self._days, _DETAILS)

    def totals(self) -> Totals:
        cursor = self.rt.db.cursor(row_factory=dict_row)
        (row,) = cursor.execute(_TOTALS.format(profiles=self.profiles), self._days, prepare=False)
        return Totals(**row)

    def summary(self) -> Summary:
        before = replace(self, first=self.first - (self.last - self.first), last=self.first)
        return Summary(period=self.totals(), before=before.totals())

    def followers_by_day(self) -> list[tuple[date, float]]:
        """The total on evenly spread days up to today."""
        length = max((min(self.last, self.rt.today()) - self.first).days, 0)
        affordable = max(_CHART_COUNTS // (self.size or 1), _FEWEST_CHART_STEPS)
        steps = min(affordable, _MOST_CHART_STEPS)
        days = {self.first + timedelta(days=length * step // steps) for step in range(steps + 1)}
        values = self._days | {"days": list(days), "line": LONGEST_LINE_DAYS}
        query = _FOLLOWERS_BY_DAY.format(profiles=self.profiles)
        return self.rt.db.execute(query, values, prepare=False).fetchall()


def report_on(viewer: Viewer, filters: ReportFilter) -> Report:
    first, last = filters.days_covered(viewer.rt.today(), _USUAL_DAYS)
    query = _IDS.format(profiles=matching_profiles(viewer, filters))
    ((size, ids),) = viewer.rt.db.execute(query, {}, prepare=False)
    return Report(viewer.rt, _CHOSEN.format(ids=ids), size, first, last)


def list_report(viewer: Viewer, filters: ReportFilter) -> Query[ReportRow]:
    """List each profile's start, end and change in a period, by default the last 30 days"""
    return report_on(viewer, filters).rows(filters.order)


def show_report_totals(viewer: Viewer, filters: ReportFilter) -> Summary:
    """Show a report's totals, and those of the period before"""
    return report_on(viewer, filters).summary()
