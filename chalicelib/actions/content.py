"""Videos and posts across profiles, ranked."""

from datetime import date, datetime, timedelta
from typing import Literal

from psycopg.sql import SQL, Composable
from pydantic import Field

from chalicelib.access.viewers import Viewer
from chalicelib.actions.listing import Query
from chalicelib.actions.models import Id
from chalicelib.actions.scope import profiles_in_sight
from chalicelib.analytics.content import shelves
from chalicelib.core.database import scalar
from chalicelib.core.errors import UsageError
from chalicelib.core.fields import Model, ShortText
from chalicelib.core.runtime import Runtime
from chalicelib.platforms.content import KINDS, Kind
from chalicelib.profiles.columns import Platform

Order = Literal["views", "views_gained", "engagement", "score", "outlier", "newest"]
Basis = Literal["same_age", "lifetime"]

HIT_MULTIPLE = 3

_RANKED_BY: dict[Order, str] = {
    "views": "view_count",
    "views_gained": "views_gained",
    "engagement": "engagement_rate",
    "score": "score",
    "outlier": "outlier_multiple",
    "newest": "published_at",
}

_CONTENT = SQL("""
    select social_profile_id as profile_id, * from content_figures figures
    where exists (select from ({profiles}) chosen where chosen.id = figures.social_profile_id)
""")

_DETAILS = """
    select page.*, p.platform, p.handle, p.title as profile_title, profile_url(p) as profile_url,
        content_url(p.platform, content_id) as url,
        (select title from content_title(p.platform, p.id, content_id)) as title
    from page left join social_profiles p on p.id = page.profile_id
"""

_IS_BEHIND = SQL("""
    select exists (select from content_refresh_requests request
        where exists (select from ({profiles}) p where p.id = request.social_profile_id))
""")


class ContentFilter(Model):
    workspace: ShortText | None = None
    profile_id: Id | None = None
    since: date | None = Field(None, description="Published on this day (UTC) or later.")
    until: date | None = Field(None, description="Published on this day or earlier.")
    platform: Platform | None = None
    kind: Kind | None = Field(None, description="The format. A `video` is not a Short.")
    order: Order = Field("views", description="Highest first. Rows without it are left out.")


class Content(Model):
    platform: Platform
    kind: Kind
    content_id: str = Field(description="The video's id, or the post's shortcode.")
    title: str | None = Field(description="Of a post, its caption.")
    url: str
    published_at: datetime
    profile_id: int
    handle: str | None
    profile_title: str | None
    profile_url: str | None
    view_count: int | None
    like_count: int | None
    comment_count: int | None
    read_at: datetime | None
    engagement_rate: float | None = Field(
        description="In percent: likes and comments per view of a video, per follower for a post."
    )
    views_gained: int | None = Field(description="In the 7 days up to the newest reading.")
    gained_since: date | None
    gained_until: date | None
    gain_estimated: bool | None = Field(description="It starts between two readings.")
    gain_partial: bool | None = Field(description="The readings start within those days.")
    score: float | None
    outlier_multiple: float | None
    outlier_basis: Basis | None = Field(description="Which views the multiple compares.")
    outlier_age_days: int | None = Field(description="The same age; 0 is the day of upload.")
    usual_views: float | None = Field(description="The median that the multiple divides by.")


def list_content(viewer: Viewer, filters: ContentFilter) -> Query[Content]:
    """List videos and posts, ranked by views, views gained, engagement, score or multiple"""
    return content_of(viewer.rt, profiles_in_sight(viewer, filters.workspace), filters)


def content_of(rt: Runtime, profiles: Composable, filters: ContentFilter) -> Query[Content]:
    """`profiles` is a query with an `id` column. It alone limits what is seen."""
    if filters.since and filters.until and filters.since > filters.until:
        raise UsageError("until: The period ends before it starts.")
    kinds = [kind for kind in kinds_of(filters.platform) if filters.kind in (None, kind)]
    if not kinds:
        raise UsageError(f"kind: There is no {filters.kind} on {filters.platform}.")
    figure = _RANKED_BY[filters.order]
    content = Query(
        Content,
        rt,
        _CONTENT.format(profiles=profiles),
        f"{figure} desc, id desc",
        details=_DETAILS,
        split_by=("shelf", shelves.holding(kinds, filters.since, rt.today())),
    )
    content = content.where(f"{figure} is not null").only(profile_id=filters.profile_id)
    if filters.since:
        # The subquery hides the day from the planner, which would not guess that most of a young
        # shelf matches, and would sort the shelf. With both ends hidden it would guess worse.
        since = "%(since)s::date" if filters.until else "(select %(since)s::date)"
        content = content.where(f"published_at >= {since}", since=filters.since)
    if filters.until:
        content = content.where("published_at < %(until)s::date + 1", until=filters.until)
    return content


def best_content(
    rt: Runtime, profiles: Composable, since: date, until: date, order: Order = "views"
) -> Query[Content]:
    """What these profiles published in a period, the best first, by their newest counts."""
    return content_of(rt, profiles, ContentFilter(since=since, until=until, order=order))


def hits(rt: Runtime, profiles: Composable, days: int = 14) -> Query[Content]:
    """Videos of the last `days` days that are far above their channel's usual at the same age.

    The first two days are left out: the hour of the upload alone can triple their views.
    """
    recent = ContentFilter(since=rt.today() - timedelta(days=days), order="outlier")
    is_hit = "outlier_age_days >= 2 and outlier_multiple >= %(hit)s"
    return content_of(rt, profiles, recent).where(is_hit, hit=HIT_MULTIPLE)


def is_behind(viewer: Viewer, workspace: str | None) -> bool:
    """Whether some of these profiles have changes that content:refresh has yet to take in."""
    query = _IS_BEHIND.format(profiles=profiles_in_sight(viewer, workspace))
    return bool(scalar(viewer.rt.db, query.as_string()))


def kinds_of(platform: Platform | None) -> list[Kind]:
    return [kind for each, kinds in KINDS.items() if platform in (None, each) for kind in kinds]
