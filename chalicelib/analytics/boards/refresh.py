"""Requests for new boards. Those that events make are in refresh.sql."""

from chalicelib.core.database import scalar
from chalicelib.core.runtime import Runtime


def request_refresh(rt: Runtime, reason: str) -> None:
    """Have today's boards rebuilt within a minute. Any number of requests cause one rebuild."""
    rt.db.execute("insert into dashboard_refresh_requests (reason) values (%s)", [reason])


def outdate_rollups(rt: Runtime) -> None:
    """Call in the transaction that stores imported history, which can change any day's rollup."""
    rt.db.execute("delete from dashboard_rollup_builds")
    request_refresh(rt, "history_imported")


def refresh_is_queued(rt: Runtime) -> bool:
    return bool(scalar(rt.db, "select exists (select from dashboard_refresh_requests)"))
