"""Profiles, their readings and their growth."""

from datetime import date, datetime
from typing import Literal

from psycopg.rows import dict_row
from pydantic import Field

from chalicelib.access.viewers import Viewer
from chalicelib.analytics import milestones
from chalicelib.analytics.boards import rollups
from chalicelib.analytics.boards.metrics import GROWTH_DAYS
from chalicelib.core.database import containing
from chalicelib.core.fields import Model, ShortText
from chalicelib.platforms.youtube.channels.sync_modes import Mode
from chalicelib.profiles.columns import COUNTS, PROFILE_URL, Platform
from chalicelib.profiles.links import Link, find_links
from chalicelib.profiles.youtube_links import is_channel_id
from chalicelib.web.operations.calling import Id
from chalicelib.web.operations.listing import Query
from chalicelib.web.operations.scope import in_sight, rows_in_sight

State = Literal["tracked", "missing", "untracked", "blocked", "erased"]

# These expressions are those of the indexes social_profiles_name and social_profiles_unusual.
_PROFILES = """(
    select *, coalesce(handle, external_id, '') as sort_name,
        case when sanitized_at is not null then 'erased' when blocked_at is not null then 'blocked'
            when not tracking_enabled then 'untracked' when missing_since is not null then 'missing'
            when pro_enabled then 'pro' end as standing
    from social_profiles)"""
_UNUSUAL = """(sanitized_at is not null or blocked_at is not null or not tracking_enabled
    or missing_since is not null or pro_enabled)"""
# On the columns, whose statistics tell the planner that this is nearly every profile.
_TRACKED = """sanitized_at is null and blocked_at is null and tracking_enabled
    and missing_since is null"""

# The link is made here: the stored canonical_url is a collector's word.
_COLUMNS = f"""r.*, newest.*, coalesce(nullif(standing, 'pro'), 'tracked') as state,
    {PROFILE_URL} as url,
    thumbnail_path is not null as has_picture,
    case when platform = 'youtube' then case when pro_enabled then 'pro' when (
        select auto_sync_enabled from youtube_video_syncs where social_profile_id = r.id)
        then 'standard' else 'off' end end as video_sync"""

_NEWEST = f"""left join lateral (
    select date as reading_date, {", ".join(COUNTS)} from social_profile_daily_metrics
    where social_profile_id = r.id order by date desc limit 1) newest on true"""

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


def list_profiles(viewer: Viewer, given: ProfileFilter) -> Query[Profile]:
    """List profiles by handle, with their newest counts"""
    where = [in_sight(viewer, "r", given.workspace)]
    values = {"name": containing(given.name or ""), "state": given.state}
    if given.q:
        link = next(iter(find_links(given.q)), None)
        text = link.reference if isinstance(link, Link) else given.q
        values |= {"id": text, "start": text.removeprefix("@").lower()}
        by_id = "platform = 'youtube' and external_id = %(id)s"
        where.append(by_id if is_channel_id(text) else "starts_with(sort_name, %(start)s)")
    if given.name:
        where.append("title ilike %(name)s")
    if given.state == "tracked":
        where.append(_TRACKED)
    elif given.state:
        where += [_UNUSUAL, "standing = %(state)s"]
    profiles = Query(
        Profile, viewer.rt, _PROFILES, "sort_name, id", where, values, _COLUMNS, _NEWEST
    )
    return profiles.only(platform=given.platform)


def find_profile(viewer: Viewer, id: int) -> Profile:
    return list_profiles(viewer, ProfileFilter()).only(id=id).one("profile")


def show_profile(viewer: Viewer, id: Id) -> ProfileDetail:
    """Show a profile with its growth and its next milestone"""
    rt, profile = viewer.rt, find_profile(viewer, id)
    query = f"select * from ({rollups.COMPUTED}) rollup where social_profile_id = %(id)s"
    values = rollups.parameters(rt, rt.today()) | {"id": id}
    rollup = rt.db.cursor(row_factory=dict_row).execute(query, values).fetchone() or {}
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


def list_readings(viewer: Viewer, given: ReadingFilter) -> Query[Reading]:
    """List readings by profile and day. A day without one has no row"""
    limits = {"date >= %(since)s": given.since, "date <= %(until)s": given.until}
    return Query(
        Reading,
        viewer.rt,
        rows_in_sight(viewer, "social_profile_daily_metrics", given.workspace),
        "profile_id, date",
        [condition for condition, day in limits.items() if day],
        given.model_dump(),
        f"r.*, (select {PROFILE_URL} from social_profiles where id = r.profile_id) as url",
    ).only(profile_id=given.profile_id)
