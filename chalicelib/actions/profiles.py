"""Profiles, their readings and their growth."""

from datetime import date, datetime

from pydantic import Field

from chalicelib.access.viewers import Viewer
from chalicelib.actions.fields import Value, sight
from chalicelib.actions.growth import Growth, Milestone, growth_of, milestone_of
from chalicelib.actions.listing import Query
from chalicelib.actions.models import Id
from chalicelib.actions.profile_filters import ProfileFilter as ProfileFilter
from chalicelib.actions.profile_filters import State
from chalicelib.actions.profile_matching import NAMED, sorted_profiles
from chalicelib.actions.profile_rows import RowFilter, matching_rows
from chalicelib.actions.scope import profiles_in_sight
from chalicelib.analytics.boards.growth import Change, change_up_to, is_recent
from chalicelib.analytics.boards.metrics import GROWTH_DAYS
from chalicelib.analytics.roster import figures
from chalicelib.core.fields import Model
from chalicelib.core.runtime import Runtime
from chalicelib.platforms.youtube.channels.sync_modes import Mode
from chalicelib.profiles.columns import Platform, id_array

_PROFILE_DETAILS = """
    select page.*, figures.*, own.fields, profile_country(profile_data) as country,
        coalesce(nullif(standing, 'pro'), 'tracked') as state,
        thumbnail_path is not null as has_picture,
        (select mode from video_sync_mode(page.id, platform, pro_enabled)) as video_sync,
        (select reason from browser_need(platform, handle)) as needs_browser
    from page
    cross join current_figures(page.id, platform, %(recent_from)s, %(percent_from)s) figures
    left join profile_fields(page.id, %(workspace_id)s::bigint, %(staff)s) own on true
"""

_READING_DETAILS = """
    select page.*, url from page left join lateral (
        select profile_url(p) as url from social_profiles p where id = profile_id offset 0
    ) link on true
"""

_RECENT = """
    select id, recent.* from unnest(%s::bigint[]) id, lateral (
        select array_agg(date order by date), array_agg(value order by date)
        from known_counts(id, 'followers_count') where date >= %s::date - %s::integer) recent
"""

_WATCHING = """
    select w.name from watchers join workspaces w on w.id = workspace_id
    where social_profile_id = %s and w.id = coalesce(%s, w.id) order by lower(w.name)
"""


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
    followers_date: date | None = Field(description="Earlier if the newest reading has none.")
    views_date: date | None
    country: str | None = Field(description="Two letters, where the platform gives them.")
    followers_growth_7d: float | None = Field(description="Null if unknown, or unread for a week.")
    followers_growth_7d_percent: float | None
    growth_7d_estimated: bool | None
    growth_7d_within_rounding: bool | None
    followers_growth_30d: float | None
    followers_growth_30d_percent: float | None
    growth_30d_estimated: bool | None
    growth_30d_within_rounding: bool | None
    # It comes last, which tells an import where the columns of an export end.
    fields: dict[str, Value] = Field(
        description="The filled fields of its creator that the token may see. Where workspaces"
        " disagree, each name ends with its workspace's, in brackets."
    )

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


class ReadingFilter(RowFilter):
    pass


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
    """List profiles with their figures. Also takes field.NAME, min_field.NAME and max_field.NAME"""
    source, order = sorted_profiles(viewer, filters, filters.sort or "handle")
    values = sight(viewer, filters.workspace) | figures.parameters(viewer.rt)
    return Query(Profile, viewer.rt, source, order, values, _PROFILE_DETAILS)


def _with_erased(viewer: Viewer) -> Query[Profile]:
    source = NAMED.format(in_sight=profiles_in_sight(viewer))
    values = sight(viewer, None) | figures.parameters(viewer.rt)
    return Query(Profile, viewer.rt, source, "id", values, _PROFILE_DETAILS)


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
    source = matching_rows(viewer, "social_profile_daily_metrics", "date", filters)
    readings = Query(Reading, viewer.rt, source, "profile_id, date", details=_READING_DETAILS)
    return readings.only(profile_id=filters.profile_id)


def recent_followers(
    viewer: Viewer, ids: list[int], days: int
) -> dict[int, list[tuple[date, int]]]:
    """The known counts by profile, the oldest first. The caller has checked who may be shown."""
    rows = viewer.rt.db.execute(_RECENT, [id_array(ids), viewer.rt.today(), days], binary=True)
    return {id: list(zip(dates, counts, strict=True)) for id, dates, counts in rows if dates}
