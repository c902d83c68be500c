"""Reads boards, for the command line and for pages."""

from datetime import date
from typing import NamedTuple

from psycopg.sql import SQL

from chalicelib.analytics.boards.metrics import METRICS
from chalicelib.core.database import scalar
from chalicelib.core.runtime import Runtime

_NEWEST_DAY = SQL("""
    select max(date) from leaderboards
    where workspace_id {matches} and platform = %(platform)s and metric = %(metric)s
      and date = coalesce(%(day)s, date)
""")

# A profile that was blocked, erased or unwatched since the build is gone at once. How far a
# change can be trusted is looked up in the readings. If those are gone, it counts as estimated.
_PLACES = SQL("""
    with shown as (
        select date, value, reading_date, p.id, title,
            coalesce(handle, lost_handle, external_id) as handle,
            row_number() over (partition by date order by place) as place
        from (select * from leaderboard_snapshots
            where workspace_id {matches} and platform = %(platform)s and metric = %(metric)s
              and date in (%(day)s, %(day)s - 1)) board
        join social_profiles p on p.id = social_profile_id
        where is_visible(p) and (workspace_id is null or exists (
            select from watchers w
            where w.workspace_id = board.workspace_id and w.social_profile_id = p.id))
    ), ranked as (select *, min(place) over (partition by date, value) as rank from shown)
    select today.rank, today.handle, today.title, today.value, before.rank - today.rank,
        today.reading_date, id, coalesce(estimated, %(days)s::integer is not null),
        coalesce(within_rounding, false)
    from ranked today left join (select * from ranked where date < %(day)s) before using (id)
    left join lateral (
        select * from explained_growth(
            id, %(platform)s, %(count)s, today.reading_date, %(days)s::integer, null) offset 0
    ) growth on true
    where today.date = %(day)s order by today.place
""")


class Place(NamedTuple):
    rank: int
    handle: str  # A profile without one goes by its external id.
    title: str | None
    value: int | float
    movement: int | None  # Ranks gained since the day before; None if it was not on that board.
    reading_date: date
    profile_id: int
    estimated: bool  # The change starts on a day without a reading.
    within_rounding: bool  # The change is no larger than one step of a rounded count.


class Board(NamedTuple):
    date: date
    places: list[Place]


def read_board(
    rt: Runtime,
    platform: str,
    metric: str,
    workspace_id: int | None = None,
    day: date | None = None,
) -> Board | None:
    """The board of that day, by default the newest; None if it has not been built.

    Without a workspace it is the global board, which shows every workspace's profiles.
    """
    values: dict[str, object]
    values = {"platform": platform, "metric": metric, "workspace": workspace_id, "day": day}
    # `is not distinct from` would cover both, but cannot use the index.
    matches = SQL("is null" if workspace_id is None else "= %(workspace)s")
    day = scalar(rt.db, _NEWEST_DAY.format(matches=matches).as_string(), values)
    if day is None:
        return None
    values |= {"day": day, "count": METRICS[metric].reads, "days": METRICS[metric].days}
    rows = rt.db.execute(_PLACES.format(matches=matches), values)
    places = [
        Place(rank, handle, title, float(value) if value % 1 else int(value), *rest)
        for rank, handle, title, value, *rest in rows
    ]
    return Board(day, places)
