"""Requests for new boards, and the days that answer them. Events make theirs in refresh.sql."""

from datetime import date, timedelta

from chalicelib.analytics.boards import rollups
from chalicelib.analytics.boards.metrics import GROWTH_DAYS
from chalicelib.core.clock import start_of
from chalicelib.core.database import scalar
from chalicelib.core.runtime import Runtime

_DAY = timedelta(days=1)

# A long import would otherwise have every board rebuilt each minute, for days.
_PAUSE_FOR_IMPORTS = timedelta(minutes=10)
_IS_QUEUED = """
    select exists (
        select from dashboard_refresh_requests
        where reason <> 'import_advanced' or taken
            or not exists (select from dashboard_rollup_builds where started_at > %s))
"""

_TAKE_REQUESTS = """
    with taken as (update dashboard_refresh_requests set taken = true returning *)
    select distinct first_changed, last_changed from taken where first_changed is not null
"""

# An outage leaves a day without boards, or with those that were built before it ended.
_WAS_SKIPPED = """
    select not exists (select from leaderboards where date = %(day)s and workspace_id is null)
        or exists (
            select from dashboard_rollup_builds where date = %(day)s and started_at < %(end)s)
"""


def request_refresh(rt: Runtime, reason: str) -> None:
    """Have today's boards rebuilt within a minute. Any number of requests cause one rebuild."""
    rt.db.execute("insert into dashboard_refresh_requests (reason) values (%s)", [reason])


def outdate_boards(rt: Runtime, first: date | None, last: date | None = None) -> None:
    """Call in the transaction that changes these days' readings. See refresh.sql."""
    rt.db.execute("select outdate_boards(%s, %s)", [first, last])


def refresh_is_queued(rt: Runtime) -> bool:
    return bool(scalar(rt.db, _IS_QUEUED, [rt.now() - _PAUSE_FOR_IMPORTS]))


def take_requests(rt: Runtime) -> list[date]:
    """The days to build for the waiting requests, the newest first, as most people look there."""
    changes = rt.db.execute(_TAKE_REQUESTS).fetchall()
    today, reach = rt.today(), _reach(rt)
    days = {today}
    # Movement is measured against yesterday's boards, so those must be current too.
    if not rollups.is_current(rt, today - _DAY):
        days.add(today - _DAY)
    for day in _kept_past_days(rt):
        is_touched = any(first <= day <= last + reach for first, last in changes)
        if is_touched or (day < today - _DAY and _was_skipped(rt, day)):
            days.add(day)
    return sorted(days, reverse=True)


def _reach(rt: Runtime) -> timedelta:
    """How long after its day a reading can still count on a board.

    The longest growth may start from a reading that is a week older still. It ends at a count that
    may be older than the newest reading, which in turn may be older than the board.
    """
    return timedelta(days=max(GROWTH_DAYS) + 7 + 2 * rt.settings.leaderboard_unread_days)


def _kept_past_days(rt: Runtime) -> list[date]:
    """Yesterday and the days back to the oldest board, also those that have no board."""
    today = rt.today()
    oldest = scalar(rt.db, "select min(date) from leaderboards") or today
    count = min((today - oldest).days, rt.settings.leaderboard_retention_days)
    return [today - age * _DAY for age in range(1, max(count, 1) + 1)]


def _was_skipped(rt: Runtime, day: date) -> bool:
    return bool(scalar(rt.db, _WAS_SKIPPED, {"day": day, "end": start_of(day + _DAY)}))
