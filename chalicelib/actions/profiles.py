"""Profiles, their readings and their growth."""

from datetime import date, datetime
from typing import Literal

from psycopg.sql import SQL
from pydantic import Field

from chalicelib.access.viewers import Viewer
from chalicelib.actions.listing import Query
from chalicelib.actions.models import Id
from chalicelib.actions.scope import profiles_in_sight, rows_in_sight
from chalicelib.analytics import milestones
from chalicelib.analytics.boards import rollups
from chalicelib.analytics.boards.metrics import GROWTH_DAYS
from chalicelib.core.database import containing
from chalicelib.core.fields import Model, ShortText
from chalicelib.platforms.links import Link, find_links
from chalicelib.platforms.registry import PLATFORMS
from chalicelib.platforms.youtube.channels.sync_modes import Mode
from chalicelib.profiles.columns import Platform

State = Literal["tracked", "missing", "untracked", "blocked", "erased"]

# These expressions are those of the indexes social_profiles_name and social_profiles_unusual.
_PROFILES = SQL("""
    select *, coalesce(handle, external_id, '') as sort_name,
        case when sanitized_at is not null then 'erased' when blocked_at is not null then 'blocked'
            when not tracking_enabled then 'untracked' when missing_since is not null then 'missing'
            when pro_enabled then 'pro' end as standing
    from ({in_sight}) p
""")

_PROFILE_DETAILS = """
    select page.*, newest.*, engagement.*, coalesce(nullif(standing, 'pro'), 'tracked') as state,
        thumbnail_path is not null as has_picture,
        (select mode from video_sync_mode(page.id, platform, pro_enabled)) as video_sync,
        (select reason from browser_need(platform, handle)) as needs_browser
    from page left join lateral (
        select date as reading_date, followers_count, following_count, post_count, video_count,
            view_count
        from newest_reading(page.id)) newest on true
    left join lateral (
        select * from profile_engagement(platform, page.id) limit 1) engagement on true
"""

_READING_DETAILS = """
    select page.*, url from page left join lateral (
        select profile_url(p) as url from social_profiles p where id = profile_id offset 0
    ) link on true
"""

_WATCHING = """
    select w.name from watchers join workspaces w on w.id = workspace_id
    where social_profile_id = %s and w.id = coalesce(%s, w.id) order by lower(w.name)
"""


class ProfileFilter(Model):
    q: ShortText | None = Field(None, description="The start of a handle, a link or a channel id.")
    name: ShortText | None = Field(None, description="Text anywhere in the title.")
    platform: Platform | None = None
    state: Literal[State, "pro"] | None = None
    workspace: ShortText | None = None


class Profile(Model):
    id: int
    platform: Platform
    handle: str | None
    external_id: str | None
    title: str | None
    url: str | None
    state: State
    video_sync: Mode | None
    is_verified: bool | None
    is_private: bool | None
    has_picture: bool
    reading_date: date | None
    followers_count: int | None
    following_count: int | None
    post_count: int | None
    video_count: int | None
    view_count: int | None
    last_scraped_at: datetime | None
    engagement_rate: float | None = Field(description="In percent, of recent posts or videos.")
    typical_views: int | None = Field(description="The median of recent reels or videos.")

    @property
    def label(self) -> str:
        return f"@{self.handle}" if self.handle else self.external_id or f"Profile {self.id}"


class Growth(Model):
    days: int
    followers: float | None = Field(description="Scaled to `days`, as on the leaderboards.")
    percent: float | None


class Milestone(Model):
    followers_count: int
    projected_date: date | None = Field(description="At the pace of the longest known growth.")


class ProfileDetail(Profile):
    biography: str | None
    category: str | None
    website: str | None
    needs_browser: str | None = Field(description="Why its next reading waits for a browser.")
    workspaces: list[str]
    growth: list[Growth]
    next_milestone: Milestone | None


class ReadingFilter(Model):
    profile_id: Id | None = None
    workspace: ShortText | None = None
    since: date | None = None
    until: date | None = None


class Reading(Model):
    profile_id: int
    url: str | None
    date: date
    followers_count: int | None
    following_count: int | None
    post_count: int | None
    video_count: int | None
    view_count: int | None


def list_profiles(viewer: Viewer, filters: ProfileFilter) -> Query[Profile]:
    """List profiles by handle, with their newest counts"""
    source = _PROFILES.format(in_sight=profiles_in_sight(viewer, filters.workspace))
    profiles = Query(Profile, viewer.rt, source, "sort_name, id", details=_PROFILE_DETAILS)
    profiles = profiles.only(platform=filters.platform)
    if filters.q:
        profiles = _search(profiles, filters.q)
    if filters.name:
        profiles = profiles.where("title ilike %(name)s", name=containing(filters.name))
    if filters.state == "tracked":
        # The statistics of these columns tell the planner that this is nearly every profile.
        profiles = profiles.where(
            "sanitized_at is null and blocked_at is null and tracking_enabled"
            " and missing_since is null"
        )
    elif filters.state:
        # The index social_profiles_unusual is only used if its condition is repeated.
        profiles = profiles.only(standing=filters.state).where(
            "(sanitized_at is not null or blocked_at is not null or not tracking_enabled"
            " or missing_since is not null or pro_enabled)"
        )
    return profiles


def _search(profiles: Query[Profile], text: str) -> Query[Profile]:
    """By a platform's own id if the text is one, otherwise by the start of the handle."""
    link = next(iter(find_links(text)), None)
    if isinstance(link, Link):
        text = link.reference
    for platform in PLATFORMS.values():
        if platform.is_id(text):
            return profiles.only(platform=platform.name, external_id=text)
    start = text.removeprefix("@").lower()
    return profiles.where("starts_with(sort_name, %(start)s)", start=start)


def find_profile(viewer: Viewer, id: int) -> Profile:
    return list_profiles(viewer, ProfileFilter()).only(id=id).one("profile")


def show_profile(viewer: Viewer, id: Id) -> ProfileDetail:
    """Show a profile with its growth and its next milestone"""
    rt, profile = viewer.rt, find_profile(viewer, id)
    about = ("biography", "category", "website", "needs_browser")
    (texts,) = list_profiles(viewer, ProfileFilter()).only(id=id).pick(about)
    rollup = rollups.profile_rollup(rt, id, rt.today())
    growth = [
        Growth(
            days=days,
            followers=rollup.get(f"followers_growth_{days}d"),
            percent=rollup.get(f"followers_growth_{days}d_percent"),
        )
        for days in GROWTH_DAYS
    ]
    return ProfileDetail(
        **vars(profile),
        **{name: text or None for name, text in zip(about, texts, strict=True)},
        workspaces=[name for (name,) in rt.db.execute(_WATCHING, [id, viewer.workspace_id])],
        growth=growth,
        next_milestone=_milestone(profile, growth, rt.today()),
    )


def _milestone(profile: Profile, growth: list[Growth], today: date) -> Milestone | None:
    followers, read_on = profile.followers_count, profile.reading_date
    if followers is None or read_on is None:
        return None
    paces = [each.followers / each.days for each in growth if each.followers is not None]
    reached = milestones.projected_date(followers, read_on, paces[-1] if paces else None)
    return Milestone(
        followers_count=milestones.next_milestone(followers),
        projected_date=reached if reached and reached >= today else None,
    )


def list_readings(viewer: Viewer, filters: ReadingFilter) -> Query[Reading]:
    """List readings by profile and day. A day without one has no row"""
    source = rows_in_sight(viewer, "social_profile_daily_metrics", filters.workspace)
    readings = Query(Reading, viewer.rt, source, "profile_id, date", details=_READING_DETAILS)
    if filters.since:
        readings = readings.where("date >= %(since)s", since=filters.since)
    if filters.until:
        readings = readings.where("date <= %(until)s", until=filters.until)
    return readings.only(profile_id=filters.profile_id)
