"""What a wrong clock leaves in this package's tables."""

from datetime import timedelta

from chalicelib.core.runtime import Runtime
from chalicelib.profiles.columns import COUNTS
from chalicelib.profiles.voiding import Selection, void
from chalicelib.work.clock_jumps import Jump

_KEPT = f"social_profile_id, collector_client_id, {', '.join(COUNTS)}, daily_raw"
_TRUE_TIME = "least(taken_at - %(ahead)s, %(now)s)"

_COPY_TO_TRUE_DAY = f"""
    insert into social_profile_daily_metrics (date, taken_at, {_KEPT})
    select {_TRUE_TIME}::date, {_TRUE_TIME}, {_KEPT}
    from social_profile_daily_metrics where date > %(today)s
    on conflict do nothing
"""
_REDATE_HELD = f"""
    update set_aside_readings set date = {_TRUE_TIME}::date, taken_at = {_TRUE_TIME}
    where state = 'held' and date > %(today)s
"""


def take_back(rt: Runtime, jump: Jump) -> None:
    """A reading moves to its true day if that has none. The one with the wrong day is voided."""
    values = {"today": jump.today, "now": jump.now, "ahead": jump.ahead}
    rt.db.execute(_COPY_TO_TRUE_DAY, values)
    later = Selection(None, None, jump.today + timedelta(days=1), None)
    void(rt, later, "Postbox", "The clock was ahead.")
    rt.db.execute(_REDATE_HELD, values)
    jump.move_back(
        rt,
        "social_profiles",
        "created_at",
        "last_scraped_at",
        "missing_since",
        "failed_job_at",
        "related_channels_status_at",
        "related_channels_searched_at",
    )
