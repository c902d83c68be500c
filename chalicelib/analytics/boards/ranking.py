"""Ranks a day's rollup into the boards of one workspace, or into the global ones."""

from datetime import date
from functools import cache

from psycopg.sql import SQL, Identifier

from chalicelib.analytics.boards import rollups
from chalicelib.analytics.boards.metrics import METRICS
from chalicelib.core.database import scalar
from chalicelib.core.runtime import Runtime

# A new day is missing from the statistics. `offset 0` keeps the planner from scanning all of it.
_WATCHED = SQL("""
    select rollup.* from watchers w, lateral (
        select * from ({rollups}) rollup where social_profile_id = w.social_profile_id offset 0
    ) rollup where w.workspace_id = %(workspace)s
""")

_BOARD = SQL("""
    select {metric} as metric, coalesce(array_agg(social_profile_id), array[]::bigint[]) as ids,
        coalesce(array_agg({column}::numeric), array[]::numeric[]),
        coalesce(array_agg(read_on), array[]::date[])
    from (
        select social_profile_id, {column}, {read_on} as read_on from members
        where {column} is not null and {read_on} > %(day)s - %(unread_days)s::integer
        order by {column} {direction}, social_profile_id limit %(places)s) best
""")

# There is a row for each platform and metric. `boards` is a _BOARD for each metric.
_RANK = SQL("""
    with scope as {materialized} ({scope}), ranked as (
        select * from unnest(enum_range(null::platform)) this_platform, lateral (
            with members as materialized (
                select * from scope where platform = this_platform
                  and reading_date > %(day)s - %(unread_days)s::integer)
            {boards}) board
    ), stored as (
        insert into leaderboards
            (workspace_id, date, platform, metric, profile_ids, metric_values, reading_dates)
        select %(workspace)s, %(day)s, * from ranked where not %(dry_run)s
        on conflict (workspace_id, platform, metric, date) do update set
            profile_ids = excluded.profile_ids, metric_values = excluded.metric_values,
            reading_dates = excluded.reading_dates
    )
    select sum(cardinality(ids)) from ranked
""")


@cache
def _statement(source: str, is_global: bool) -> str:
    boards = SQL(" union all ").join(
        _BOARD.format(
            metric=metric,
            column=Identifier(ranking.column),
            read_on=Identifier(ranking.date_column),
            direction=SQL(ranking.direction),
        )
        for metric, ranking in METRICS.items()
    )
    return _RANK.format(
        scope=SQL(source) if is_global else _WATCHED.format(rollups=SQL(source)),
        # A workspace's rows are worth keeping for the next platform; everyone's are too many.
        materialized=SQL("not materialized" if is_global else "materialized"),
        boards=boards,
    ).as_string()


def rank(rt: Runtime, day: date, workspace_id: int | None, dry_run: bool) -> int:
    """Replace every board of the workspace, empty ones too. Return the places filled."""
    values = rollups.parameters(rt, day) | {
        "workspace": workspace_id,
        "places": rt.settings.leaderboard_places,
        "unread_days": rt.settings.leaderboard_unread_days,
        "dry_run": dry_run,
    }
    statement = _statement(rollups.source(rt, day, dry_run), is_global=workspace_id is None)
    return int(scalar(rt.db, statement, values))
