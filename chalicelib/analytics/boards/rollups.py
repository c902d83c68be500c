"""A day's rollup: each profile's latest reading, and its followers' change."""

from datetime import date, timedelta
from typing import Any

from chalicelib.analytics.boards.metrics import GROWTH_DAYS, GROWTH_METRICS
from chalicelib.core.clock import start_of
from chalicelib.core.database import scalar
from chalicelib.core.runtime import Runtime
from chalicelib.profiles.columns import COUNTS, SHOWN

BATCH_SIZE = 5000


_SLACK_DAYS = 7  # How much older than N days the earlier reading may be.

# A reading taken just before midnight may commit just after it.
_DAY_IS_SETTLED = timedelta(days=1, minutes=1)


def _growth(days: int) -> str:
    change = f"(latest.followers_count - followers_count)::numeric * {days}"
    return f"""left join lateral (
        select round({change} / (latest.date - date), 2)::float8 as followers_growth_{days}d,
            case when followers_count >= %(percent_from)s then round(
                {change} * 100 / (followers_count::numeric * (latest.date - date)), 4)::float8
            end as followers_growth_{days}d_percent
        from social_profile_daily_metrics
        where social_profile_id = p.id and followers_count is not null
          and date between latest.date - {days + _SLACK_DAYS} and latest.date - {days}
        order by date desc limit 1) over_{days} on true"""


_VALUES = ", ".join(COUNTS + GROWTH_METRICS)
_COLUMNS = f"social_profile_id, platform, reading_date, {_VALUES}"

# Two queries with the same rows. A few index probes a profile, however long its history is.
COMPUTED = f"""
    select p.id as social_profile_id, p.platform, latest.date as reading_date, {_VALUES}
    from social_profiles p cross join lateral (
        select date, {", ".join(COUNTS)} from social_profile_daily_metrics
        where social_profile_id = p.id and date <= %(day)s order by date desc limit 1) latest
    {" ".join(map(_growth, GROWTH_DAYS))}
    where {SHOWN}
"""
STORED = f"select {_COLUMNS} from dashboard_daily_rollups where date = %(day)s"

_BATCH_END = """
    select max(id) from (select id from social_profiles where id > %s order by id limit %s) batch
"""
_IN_BATCH = "social_profile_id > %(after)s and social_profile_id <= %(last)s"
_BATCH = f"from ({COMPUTED}) rollup where {_IN_BATCH}"


def parameters(rt: Runtime, day: date) -> dict[str, Any]:
    """The values that COMPUTED and STORED need."""
    return {"day": day, "percent_from": rt.settings.leaderboard_percent_min_followers}


def is_current(rt: Runtime, day: date) -> bool:
    """Whether the rollup was made after the day ended, and no history was imported since."""
    query = "select finished and started_at >= %s from dashboard_rollup_builds where date = %s"
    return bool(scalar(rt.db, query, [start_of(day) + _DAY_IS_SETTLED, day]))


def source(rt: Runtime, day: date, dry_run: bool) -> str:
    """STORED if that can be relied on until the transaction ends, or else COMPUTED."""
    if dry_run:  # The real run would first replace a rollup that is not current.
        return STORED if is_current(rt, day) else COMPUTED
    # db:prune may take an old day's rollup while its boards are built. It deletes this row first.
    query = "select finished from dashboard_rollup_builds where date = %s for key share"
    return STORED if scalar(rt.db, query, [day]) else COMPUTED


def roll_up_batch(rt: Runtime, day: date, after: int, dry_run: bool) -> tuple[int | None, int]:
    """Replace the rows of the profiles that follow id `after`. Call it in a transaction.

    Return the last profile's id, or None if there were no more, and the number of rows.
    """
    last = scalar(rt.db, _BATCH_END, [after, BATCH_SIZE])
    values = parameters(rt, day) | {"after": after, "last": last}
    if dry_run:
        return last, scalar(rt.db, f"select count(*) {_BATCH}", values)
    if after == 0:
        rt.db.execute(
            "insert into dashboard_rollup_builds (date, started_at) values (%s, %s) on conflict"
            " (date) do update set started_at = excluded.started_at, finished = false",
            [day, rt.now()],
        )
    delete = "delete from dashboard_daily_rollups where date = %(day)s"
    if last is None:
        rt.db.execute(f"{delete} and social_profile_id > %(after)s", values, prepare=False)
        rt.db.execute("update dashboard_rollup_builds set finished = true where date = %s", [day])
        return None, 0
    rt.db.execute(f"{delete} and {_IN_BATCH}", values, prepare=False)
    insert = f"insert into dashboard_daily_rollups (date, {_COLUMNS}) select %(day)s, * {_BATCH}"
    return last, rt.db.execute(insert, values, prepare=False).rowcount
