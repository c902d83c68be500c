"""Profiles, their readings and their growth."""

from datetime import date, datetime
from typing import Literal

from psycopg.sql import SQL
from pydantic import Field

from chalicelib.access.viewers import Viewer
from chalicelib.actions.fields import Value, sight
from chalicelib.actions.growth import Growth, Milestone, growth_of, milestone_of
from chalicelib.actions.listing import Query
from chalicelib.actions.models import Id
from chalicelib.actions.scope import profiles_in_sight, rows_in_sight
from chalicelib.analytics.boards.growth import Change, change_up_to, is_recent
from chalicelib.analytics.boards.metrics import GROWTH_DAYS
from chalicelib.core.database import containing
from chalicelib.core.fields import Model, ShortText
from chalicelib.core.runtime import Runtime
from chalicelib.platforms.links import Link, find_links
from chalicelib.platforms.registry import PLATFORMS
from chalicelib.platforms.youtube.channels.sync_modes import Mode
from chalicelib.profiles import identity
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
    select page.*, newest.*, engagement.*, own.fields,
        coalesce(nullif(standing, 'pro'), 'tracked') as state,
        thumbnail_path is not null as has_picture,
        (select mode from video_sync_mode(page.id, platform, pro_enabled)) as video_sync,
        (select reason from browser_need(platform, handle)) as needs_browser
    from page left join latest_counts(page.id, platform, 'infinity') newest on true
    left join lateral (
        select * from profile_engagement(platform, page.id) limit 1) engagement on true
    left join profile_fields(page.id, %(workspace_id)s::bigint, %(staff)s) own on true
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
    fields: dict[str, Value] = Field(
        description="The filled fields of its creator that the token may see. Where workspaces"
        " disagree, each name ends with its workspace's, in brackets."
    )
    followers_date: date | None = Field(description="Earlier if the newest reading has none.")
    views_date: date | None

    @property
    def label(self) -> str:
        return f"@{self.handle}" if self.handle else self.external_id or f"Profile {self.id}"


class ProfileDetail(Profile):
    biography: str | None
    category: str | None
    website: str | None
    needs_browser: str | None = Field(description="Why its next reading waits for a browser.")
    workspaces: list[str]
    is_stale: bool = Field(description="Unread for so long that it shows no growth.")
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
    profiles = _with_erased(viewer, filters.workspace).only(platform=filters.platform)
    if filters.state != "erased":
        profiles = profiles.where("sanitized_at is null")
    if filters.q:
        profiles = _search(profiles, filters.q)
    if filters.name:
        profiles = profiles.where("title ilike %(name)s", name=containing(filters.name))
    if filters.state == "tracked":
        # The statistics of these columns tell the planner that this is nearly every profile.
        profiles = profiles.where(
            "blocked_at is null and tracking_enabled and missing_since is null"
        )
    elif filters.state:
        # The index social_profiles_unusual is only used if its condition is repeated.
        profiles = profiles.only(standing=filters.state).where(
            "(sanitized_at is not null or blocked_at is not null or not tracking_enabled"
            " or missing_since is not null or pro_enabled)"
        )
    return profiles


def _with_erased(viewer: Viewer, workspace: str | None = None) -> Query[Profile]:
    source = _PROFILES.format(in_sight=profiles_in_sight(viewer, workspace))
    values = sight(viewer, workspace)
    return Query(Profile, viewer.rt, source, "sort_name, id", values, _PROFILE_DETAILS)


def _search(profiles: Query[Profile], text: str) -> Query[Profile]:
    """By a platform's own id if the text is one, otherwise by the start of any of its handles."""
    link = next(iter(find_links(text)), None)
    if isinstance(link, Link):
        text = link.reference
    for platform in PLATFORMS.values():
        if platform.is_id(text):
            return profiles.only(platform=platform.name, external_id=text)
    start = text.removeprefix("@").lower()
    # Found first, so that the usual search stays one walk along the index of handles.
    if formerly := identity.once_named(profiles.rt, start):
        condition = "(starts_with(sort_name, %(start)s) or id = any(%(formerly)s))"
        return profiles.where(condition, start=start, formerly=formerly)
    return profiles.where("starts_with(sort_name, %(start)s)", start=start)


def find_profile(viewer: Viewer, id: int) -> Profile:
    return _with_erased(viewer).only(id=id).one("profile")


def show_profile(viewer: Viewer, id: Id) -> ProfileDetail:
    """Show a profile with its growth and its next milestone"""
    rt, profile = viewer.rt, find_profile(viewer, id)
    about = ("biography", "category", "website", "needs_browser")
    (texts,) = _with_erased(viewer).only(id=id).pick(about)
    followers = _changes(rt, profile, "followers_count", profile.followers_date)
    milestone = milestone_of(profile.followers_count, profile.followers_date, followers, rt.today())
    views = _changes(rt, profile, "view_count", profile.views_date)
    # An old change would pass for today's. The milestone has a date, so it can still use one.
    growth = [
        growth_of(
            days,
            followers[days] if is_recent(rt, profile.followers_date) else Change(),
            views[days] if is_recent(rt, profile.views_date) else Change(),
        )
        for days in GROWTH_DAYS
    ]
    return ProfileDetail(
        **vars(profile),
        **{name: text or None for name, text in zip(about, texts, strict=True)},
        workspaces=[name for (name,) in rt.db.execute(_WATCHING, [id, viewer.workspace_id])],
        growth=growth,
        is_stale=profile.reading_date is not None and not is_recent(rt, profile.reading_date),
        next_milestone=milestone,
    )


def _changes(rt: Runtime, profile: Profile, count: str, read_on: date | None) -> dict[int, Change]:
    return {
        days: change_up_to(rt, profile.id, profile.platform, count, read_on, days)
        for days in GROWTH_DAYS
    }


def list_readings(viewer: Viewer, filters: ReadingFilter) -> Query[Reading]:
    """List readings by profile and day. A day without one has no row"""
    source = rows_in_sight(viewer, "social_profile_daily_metrics", filters.workspace)
    readings = Query(Reading, viewer.rt, source, "profile_id, date", details=_READING_DETAILS)
    if filters.since:
        readings = readings.where("date >= %(since)s", since=filters.since)
    if filters.until:
        readings = readings.where("date <= %(until)s", until=filters.until)
    return readings.only(profile_id=filters.profile_id)
