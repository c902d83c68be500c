"""One profile's growth as the boards reckon it, whether or not it is on them."""

from datetime import date
from typing import NamedTuple

from chalicelib.core.runtime import Runtime


class Change(NamedTuple):
    amount: float | None = None
    percent: float | None = None
    estimated: bool = False
    rounding: int | None = None
    within_rounding: bool = False


def change_up_to(
    rt: Runtime, profile_id: int, platform: str, count: str, read_on: date | None, days: int
) -> Change:
    query = "select * from explained_growth(%s, %s, %s, %s, %s, %s)"
    percent_from = rt.settings.leaderboard_percent_min_followers
    found = rt.db.execute(query, [profile_id, platform, count, read_on, days, percent_from])
    return Change(*found.fetchone() or ())


def is_recent(rt: Runtime, read_on: date | None) -> bool:
    """Whether a reading is new enough for today's boards."""
    return read_on is not None and (rt.today() - read_on).days < rt.settings.leaderboard_unread_days
