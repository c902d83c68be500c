"""Runs queries that use the rules in rotation.sql."""

from datetime import date
from typing import Any

from psycopg.rows import TupleRow
from psycopg.sql import SQL, Composed, Identifier

from chalicelib.core.clock import start_of
from chalicelib.core.runtime import Runtime
from chalicelib.platforms.registry import PLATFORMS

_EPOCH = date(1970, 1, 1)

# A profile that was added since yesterday has not had its chance yet.
_COUNT_OVERDUE = """
    select count(*) filter (
            where is_overdue(p, %(day_start)s, %(bucket)s, %(rotation_days)s)
              and p.created_at < %(day_start)s - interval '24 hours'),
        count(*)
    from social_profiles p where p.platform = %(platform)s and is_plannable(p)
"""


def parameters(rt: Runtime, platform: str) -> dict[str, Any]:
    today, rotation_days = rt.today(), PLATFORMS[platform].rotation_days(rt.settings)
    return {
        "platform": platform,
        "today": today,
        "day_start": start_of(today),
        "rotation_days": rotation_days,
        "bucket": (today - _EPOCH).days % rotation_days,
        "missing_days": rt.settings.missing_retry_days,
    }


def with_standing(rt: Runtime, platform: str, query: str) -> Composed:
    """Put the platform's `Reads.standing` function where the query says {standing}."""
    return SQL(query).format(standing=Identifier(PLATFORMS[platform].reads(rt).standing))


def select(rt: Runtime, platform: str, query: str | Composed, **values: Any) -> list[TupleRow]:
    """The query gets the platform's `parameters` besides these values."""
    return rt.db.execute(query, parameters(rt, platform) | values, prepare=False).fetchall()


def count_overdue(rt: Runtime, platform: str) -> tuple[int, int]:
    """How many profiles have missed their day, and how many are tracked."""
    ((overdue, tracked),) = select(rt, platform, _COUNT_OVERDUE)
    return overdue, tracked
