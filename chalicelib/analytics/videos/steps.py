"""How the video commands divide their work, so that a run can pause between steps and resume."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from typing import Any

from psycopg.sql import SQL, Identifier

from chalicelib.core.database import scalar
from chalicelib.core.runtime import Runtime
from chalicelib.platforms.youtube.batches import batches
from chalicelib.work.run import Run

_CHANNELS_AT_ONCE = 500


@contextmanager
def bulk_transaction(rt: Runtime, isolation: str = "read committed") -> Iterator[None]:
    with rt.db.transaction():
        rt.db.execute(SQL("set transaction isolation level {}").format(SQL(isolation)))
        rt.db.execute("set local work_mem = '64MB'")  # Room for a day's sorts and hashes.
        yield


def temporary_table(rt: Runtime, name: str, query: str, values: dict[str, Any]) -> int:
    """Keep a query's rows until the transaction ends, and return their number."""
    table = Identifier(name)
    create = SQL("create temporary table {} on commit drop as {}").format(table, SQL(query))
    rows = rt.db.execute(create, values, prepare=False).rowcount
    rt.db.execute(SQL("analyze {}").format(table), prepare=False)
    return rows


def first_owed_day(run: Run) -> date | None:
    """The day before a scheduled run's tick, which is not yesterday if it runs after midnight."""
    day: date | None = scalar(
        run.rt.db, "select slot::date - 1 from command_runs where id = %s", [run.id]
    )
    return day


def each_day(run: Run, label: str, days: Sequence[date]) -> Iterator[date]:
    """The days still to do. The caller ends each day's transaction with `done(run, day)`."""
    left = [day for day in days if day.isoformat() > (run.cursor or "")]
    with run.console.progress(label, len(left)) as advance:
        for day in left:
            yield day
            advance(1)
            if day != left[-1]:
                run.pause_if_out_of_time()


def done(run: Run, day: date) -> None:
    run.save_cursor(day.isoformat())


def each_channel_batch(run: Run, label: str, only: int | None = None) -> Iterator[list[int]]:
    """The ids of the channels still to do. The caller saves each batch's last id as the cursor."""
    ids = scalar(
        run.rt.db,
        "select array(select id from social_profiles where platform = 'youtube' and id > %s"
        " and id = coalesce(%s::bigint, id) order by id)",
        [run.cursor or 0, only],
    )
    with run.console.progress(label, len(ids)) as advance:
        for batch in batches(ids, _CHANNELS_AT_ONCE):
            yield batch
            advance(len(batch))
            if batch[-1] != ids[-1]:
                run.pause_if_out_of_time()


def days_with_readings(run: Run) -> list[date]:
    query = "select distinct date from youtube_video_daily_metrics where date > %s and date <= %s"
    rows = run.rt.db.execute(query, [run.cursor or "-infinity", run.rt.today()])
    days = sorted(day for (day,) in rows)
    if not days and run.cursor is None:
        run.console.result("There are no video readings yet.")
    return days
