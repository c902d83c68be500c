"""The hourly allowance of calls. Its ledger is in Postgres, so it holds across processes."""

from datetime import datetime, timedelta
from typing import NamedTuple

from chalicelib.core.database import lock_until_commit
from chalicelib.core.runtime import Runtime


class Allowance(NamedTuple):
    limit: int
    used: int  # In the last hour.
    frees_at: datetime | None  # When the oldest of those calls stops counting.

    @property
    def left(self) -> int:
        return max(0, self.limit - self.used)


class AllowanceSpent(Exception):
    pass


def _window(rt: Runtime) -> timedelta:
    """Meta counts a call from its arrival, which may be as much as a time-out after its entry."""
    return timedelta(hours=1, seconds=rt.settings.instagram_timeout_seconds)


def current(rt: Runtime) -> Allowance:
    query = "select count(*), min(made_at) from instagram_api_calls where made_at > %s"
    ((used, oldest),) = rt.db.execute(query, [rt.now() - _window(rt)])
    return Allowance(rt.settings.instagram_calls_per_hour, used, oldest and oldest + _window(rt))


def spend(rt: Runtime) -> Allowance:
    """Enter a call that is about to be made, and return the allowance with it."""
    with rt.db.transaction():
        lock_until_commit(rt.db, "instagram allowance")
        before, now = current(rt), rt.now()
        if not before.left:
            raise AllowanceSpent
        rt.db.execute("delete from instagram_api_calls where made_at <= %s", [now - _window(rt)])
        rt.db.execute("insert into instagram_api_calls values (%s)", [now])
    return before._replace(used=before.used + 1)
