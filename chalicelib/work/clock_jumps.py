"""A clock that is ahead for a while. The record of runs is the witness of what time it was."""

from datetime import date, datetime, timedelta
from typing import NamedTuple

from psycopg import sql

from chalicelib.core.database import scalar
from chalicelib.core.runtime import Runtime
from chalicelib.work.run import Run

_SLACK = timedelta(minutes=1)  # Hosts differ a little.
_DAY = timedelta(days=1)

_HAS_FUTURE_RUN = "select exists (select from command_runs where command = %s and slot > %s)"

_FUTURE_RUNS = """
    select min(started_at), max(started_at),
        exists (select from command_runs where started_at <= %(now)s)
    from command_runs where started_at > %(now)s + %(slack)s
"""

# The oldest of the last sixty ticks, which is an hour ago if Postbox has been running throughout.
_WITNESSED = """
    select min(started_at) from (
        select started_at from command_runs where command = 'schedule:catch-up'
        order by id desc limit 60) ticks
    where exists (select from command_runs where id = %s and slot is not null)
"""


class Jump(NamedTuple):
    """Runs are recorded from `first` to `last`, and both are later than `now`."""

    now: datetime
    first: datetime
    last: datetime
    has_past: bool

    @property
    def today(self) -> date:
        return self.now.date()

    @property
    def ahead(self) -> timedelta:
        return self.last - self.now

    @property
    def was_brief(self) -> bool:
        """If not, it may just as well be the present time that is wrong."""
        return self.has_past and self.last - self.first < _DAY

    def move_back(self, rt: Runtime, table: str, *columns: str) -> None:
        """Correct the times that were written meanwhile. Only the table's owner may call this."""
        values = {"ahead": self.ahead, "since": self.first - _SLACK}
        moved = sql.SQL("{0} = case when {0} >= %(since)s then {0} - %(ahead)s else {0} end")
        names = [sql.Identifier(column) for column in columns]
        query = sql.SQL("update {table} set {changes} where greatest({names}) >= %(since)s").format(
            table=sql.Identifier(table),
            changes=sql.SQL(", ").join(map(moved.format, names)),
            names=sql.SQL(", ").join(names),
        )
        rt.db.execute(query, values)

    def delete_later_days(self, rt: Runtime, table: str) -> None:
        """For rows that are made again when their day comes. Only the owner may call this."""
        query = sql.SQL("delete from {table} where date > %s").format(table=sql.Identifier(table))
        rt.db.execute(query, [self.today])


def has_future_run(rt: Runtime, command: str) -> bool:
    return bool(scalar(rt.db, _HAS_FUTURE_RUN, [command, rt.now() + _SLACK]))


def find_jump(rt: Runtime) -> Jump | None:
    now = rt.now()
    first, last, has_past = rt.database.fetch(_FUTURE_RUNS, {"now": now, "slack": _SLACK})
    return Jump(now, first, last, has_past) if first else None


def time_for_deleting(run: Run) -> datetime:
    """A schedule deletes by a time that has leapt a day or more only once it has held an hour."""
    now = run.rt.now()
    witnessed: datetime | None = scalar(run.rt.db, _WITNESSED, [run.id])
    return witnessed if witnessed and now - witnessed > _DAY else now
