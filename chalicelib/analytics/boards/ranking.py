"""Ranks a day's rollup into the boards of one workspace, or into the global ones."""

from datetime import date
from functools import cache

from chalicelib.analytics.boards import rollups
from chalicelib.analytics.boards.metrics import METRICS
from chalicelib.core.database import scalar
from chalicelib.core.runtime import Runtime

_EVERYONE = "not materialized ({rollup})"

# A new day is missing from the statistics. `offset 0` keeps the planner from scanning all of it.
_WATCHED = """materialized (
    select rollup.* from watchers w, lateral (
        select * from ({rollup}) rollup where social_profile_id = w.social_profile_id offset 0
    ) rollup where w.workspace_id = %(workspace)s)"""

_BOARDS = " union all ".join(
    f"""select '{metric}' as metric, coalesce(array_agg(social_profile_id), '{{}}') as profile_ids,
        coalesce(array_agg({column}::numeric), '{{}}'), coalesce(array_agg(reading_date), '{{}}')
    from (
        select social_profile_id, {column}, reading_date from members where {column} is not null
        order by {column} {direction}, social_profile_id limit %(places)s) best"""
    for metric, (column, direction) in METRICS.items()
)

_STORE = """
    insert into leaderboards
        (workspace_id, date, platform, metric, profile_ids, metric_values, reading_dates)
    select %(workspace)s, %(day)s, * from ranked
    on conflict (workspace_id, platform, metric, date) do update set
        profile_ids = excluded.profile_ids, metric_values = excluded.metric_values,
        reading_dates = excluded.reading_dates
    returning profile_ids
"""


@cache
def _statement(rollup: str, is_global: bool, dry_run: bool) -> str:
    return f"""
        with scope as {(_EVERYONE if is_global else _WATCHED).format(rollup=rollup)},
        ranked as (
            select * from unnest(enum_range(null::platform)) this_platform, lateral (
                with members as materialized (
                    select * from scope where platform = this_platform
                      and reading_date > %(day)s - %(unread_days)s::integer)
                {_BOARDS}) board
        ), boards as ({"table ranked" if dry_run else _STORE})
        select sum(cardinality(profile_ids)) from boards"""


def rank(rt: Runtime, day: date, workspace_id: int | None, dry_run: bool) -> int:
    """Replace every board of the workspace, empty ones too. Return the places filled."""
    values = rollups.parameters(rt, day) | {
        "workspace": workspace_id,
        "places": rt.settings.leaderboard_places,
        "unread_days": rt.settings.leaderboard_unread_days,
    }
    statement = _statement(rollups.source(rt, day, dry_run), workspace_id is None, dry_run)
    return int(scalar(rt.db, statement, values))
