"""Keeps roster_figures up to date. Whoever sorts or filters by it catches up first."""

from collections.abc import Callable
from datetime import timedelta
from typing import Any

from chalicelib.core.database import lock_until_commit, scalar
from chalicelib.core.runtime import Runtime
from chalicelib.profiles.columns import id_array

BATCH_SIZE = 2000

# Raise this when the same data gives another row. Every profile is then copied again.
_RULE = 1

_IS_BEHIND = """
    select exists (select from roster_changes)
        or (select min(growth_ends_on) from roster_figures) <= %(today)s
        or not exists (select from roster_basis where basis = %(basis)s)
"""

_START_OVER = """
    with forgotten as (delete from roster_basis where basis <> %(basis)s),
        begun as (insert into roster_basis values (%(basis)s) on conflict do nothing returning 1)
    insert into roster_changes select id from social_profiles where exists (select from begun)
"""

_TAKE = """
    with taken as (
        delete from roster_changes
        where ctid = any(array(select ctid from roster_changes limit %(batch)s)) returning *)
    select array(select social_profile_id from taken) || array(
        select social_profile_id from roster_figures where growth_ends_on <= %(today)s
        limit %(batch)s)
"""

_DELETE = "delete from roster_figures where social_profile_id = any(%(ids)s::bigint[])"

_COPY = """
    insert into roster_figures
    select p.id, followers_count, followers_growth_7d, followers_growth_7d_percent,
        followers_growth_30d, followers_growth_30d_percent, engagement_rate, typical_views,
        case when followers_date >= %(recent_from)s then followers_date + %(unread_days)s end,
        is_private, is_verified, profile_country(profile_data),
        plain_text(handle), plain_text(title), (
            select plain_text(string_agg(name, ' ')) from watchers
            join creators on creators.id = creator_id where social_profile_id = p.id)
    from social_profiles p, current_figures(p.id, platform, %(recent_from)s, %(percent_from)s)
    where p.id = any(%(ids)s::bigint[])
"""


def parameters(rt: Runtime) -> dict[str, Any]:
    """The last two arguments of current_figures."""
    return {
        "recent_from": rt.today() - timedelta(days=rt.settings.leaderboard_unread_days - 1),
        "percent_from": rt.settings.leaderboard_percent_min_followers,
    }


def catch_up(rt: Runtime, between_batches: Callable[[], None] = lambda: None) -> None:
    """Copy what has changed. If `between_batches` raises, the work so far is kept."""
    unread_days, values = rt.settings.leaderboard_unread_days, parameters(rt)
    values |= {"today": rt.today(), "unread_days": unread_days, "batch": BATCH_SIZE}
    values["basis"] = f"{_RULE} {unread_days} {values['percent_from']}"
    if scalar(rt.db, _IS_BEHIND, values):
        while _copy_batch(rt, values) >= BATCH_SIZE:
            between_batches()


def _copy_batch(rt: Runtime, values: dict[str, Any]) -> int:
    with rt.db.transaction():
        lock_until_commit(rt.db, "roster figures")
        rt.db.execute(_START_OVER, values)
        # The notes go before anything is read, so a change that comes too late keeps its own.
        ids = scalar(rt.db, _TAKE, values)
        for statement in (_DELETE, _COPY):
            rt.db.execute(statement, values | {"ids": id_array(ids)}, prepare=False)
    return len(ids)


def forget_profile(rt: Runtime, profile_id: int) -> None:
    rt.db.execute(_DELETE, {"ids": id_array([profile_id])})
