"""A day's rollup: each profile's latest reading, and the change in its followers and views."""

from datetime import date, timedelta
from typing import Any

from chalicelib.core.clock import start_of
from chalicelib.core.database import scalar
from chalicelib.core.runtime import Runtime

BATCH_SIZE = 5000

# Raise this when the same readings give another rollup. The stored ones then count as stale.
_RULE = 2

# A reading taken just before midnight may commit just after it.
_DAY_IS_SETTLED = timedelta(days=1, minutes=1)

# Two queries with the same rows.
COMPUTED = "select * from computed_rollups(%(day)s, %(percent_from)s)"
STORED = "select * from dashboard_daily_rollups where date = %(day)s"

_BATCH_END = """
    select max(id) from (select id from social_profiles where id > %s order by id limit %s) batch
"""
_START_BUILD = """
    insert into dashboard_rollup_builds (date, started_at, rule) values (%s, %s, %s)
    on conflict (date) do update
    set started_at = excluded.started_at, rule = excluded.rule, finished = false
"""
_COUNT_BATCH = """
    select count(*) from computed_rollups(%(day)s, %(percent_from)s)
    where social_profile_id > %(after)s and social_profile_id <= %(last)s
"""
# After the last batch there is no `last`, and the rows of deleted profiles beyond it go too.
_DELETE_BATCH = """
    delete from dashboard_daily_rollups where date = %(day)s and social_profile_id > %(after)s
      and (%(last)s::bigint is null or social_profile_id <= %(last)s)
"""
_INSERT_BATCH = """
    insert into dashboard_daily_rollups select * from computed_rollups(%(day)s, %(percent_from)s)
    where social_profile_id > %(after)s and social_profile_id <= %(last)s
"""


def parameters(rt: Runtime, day: date) -> dict[str, Any]:
    """The values that COMPUTED and STORED need."""
    return {"day": day, "percent_from": rt.settings.leaderboard_percent_min_followers}


def is_current(rt: Runtime, day: date) -> bool:
    """Whether the rollup was made after the day ended, and no history was imported since."""
    query = """select finished and started_at >= %s from dashboard_rollup_builds
        where date = %s and rule = %s"""
    return bool(scalar(rt.db, query, [start_of(day) + _DAY_IS_SETTLED, day, _RULE]))


def source(rt: Runtime, day: date, dry_run: bool) -> str:
    """STORED if that can be relied on until the transaction ends, or else COMPUTED."""
    if dry_run:  # The real run would first replace a rollup that is not current.
        return STORED if is_current(rt, day) else COMPUTED
    # db:prune may take an old day's rollup while its boards are built. It deletes this row first.
    query = (
        "select finished from dashboard_rollup_builds where date = %s and rule = %s for key share"
    )
    return STORED if scalar(rt.db, query, [day, _RULE]) else COMPUTED


def roll_up_batch(rt: Runtime, day: date, after: int, dry_run: bool) -> tuple[int | None, int]:
    """Replace the rows of the profiles that follow id `after`. Call it in a transaction.

    Return the last profile's id, or None if there were no more, and the number of rows.
    """
    last = scalar(rt.db, _BATCH_END, [after, BATCH_SIZE])
    values = parameters(rt, day) | {"after": after, "last": last}
    if dry_run:
        return last, scalar(rt.db, _COUNT_BATCH, values)
    if after == 0:
        rt.db.execute(_START_BUILD, [day, rt.now(), _RULE])
    rt.db.execute(_DELETE_BATCH, values, prepare=False)
    if last is None:
        rt.db.execute("update dashboard_rollup_builds set finished = true where date = %s", [day])
        return None, 0
    return last, rt.db.execute(_INSERT_BATCH, values, prepare=False).rowcount
