"""Takes an erased profile out of the rollups and boards, which have no foreign key to it."""

from chalicelib.analytics.roster import figures
from chalicelib.core.runtime import Runtime

# Rollups are indexed by day first, so each day is probed.
_DELETE_ROLLUPS = """
    delete from dashboard_daily_rollups where social_profile_id = %(id)s and date = any(array(
        select generate_series(min(date), max(date), '1 day')::date from dashboard_daily_rollups))
"""

_REMOVE_PLACES = """
    update leaderboards set (profile_ids, metric_values, reading_dates) = (
        select profile_ids[:place - 1] || profile_ids[place + 1:],
            metric_values[:place - 1] || metric_values[place + 1:],
            reading_dates[:place - 1] || reading_dates[place + 1:]
        from array_position(profile_ids, %(id)s::bigint) place)
    where platform = %(platform)s and %(id)s = any(profile_ids)
"""


def forget_profile(rt: Runtime, profile_id: int, platform: str) -> None:
    for statement in (_DELETE_ROLLUPS, _REMOVE_PLACES):
        rt.db.execute(statement, {"id": profile_id, "platform": platform})
    figures.forget_profile(rt, profile_id)
