"""Runs the rollup and board steps in short transactions, and resumes where time ran out."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from datetime import date
from typing import Literal

import psycopg

from chalicelib.analytics.boards import rollups
from chalicelib.analytics.boards.ranking import rank
from chalicelib.core.database import scalar
from chalicelib.work.run import Run

Step = Literal["rollup", "workspaces", "global"]
Plan = list[tuple[date, Step]]

WORKSPACES_PER_BATCH = 10

_LOCK = "postbox boards"


def build(run: Run, make_plan: Callable[[], Plan], dry_run: bool = False) -> None:
    """Work through the plan. A resumed run keeps the one it began with, even past midnight."""
    with nullcontext() if dry_run else _one_build_at_a_time(run):
        steps, after = run.cursor or ([(str(day), step) for day, step in make_plan()], 0)
        with run.console.progress("Building", len(steps)) as advance:
            while steps:
                day, step = steps[0]
                with run.rt.db.transaction():
                    after = _BATCHES[step](run, date.fromisoformat(day), after, dry_run)
                    if after is None:
                        steps, after = steps[1:], 0
                        advance(1)
                    run.save_cursor((steps, after))
                if steps:
                    run.pause_if_out_of_time()


# Each takes the id at which the last batch ended, and returns its own, or None at the end.
def _rollup_batch(run: Run, day: date, after: int, dry_run: bool) -> int | None:
    last, rows = rollups.roll_up_batch(run.rt, day, after, dry_run)
    run.counts["rollups"] += rows
    return last


def _workspace_batch(run: Run, day: date, after: int, dry_run: bool) -> int | None:
    # The lock keeps the workspace from being deleted under its boards.
    following = "select id from workspaces where id > %s order by id limit %s for key share"
    ids: list[int] = [id for (id,) in run.rt.db.execute(following, [after, WORKSPACES_PER_BATCH])]
    for workspace_id in ids:
        run.counts["places"] += rank(run.rt, day, workspace_id, dry_run)
    return ids[-1] if ids else None


def _global_batch(run: Run, day: date, after: int, dry_run: bool) -> None:
    run.counts["places"] += rank(run.rt, day, None, dry_run)


_BATCHES: dict[Step, Callable[[Run, date, int, bool], int | None]] = {
    "rollup": _rollup_batch,
    "workspaces": _workspace_batch,
    "global": _global_batch,
}


@contextmanager
def _one_build_at_a_time(run: Run) -> Iterator[None]:
    """The schedules are five minutes apart, and a step may take longer than that."""
    db = run.rt.db
    # Waiting inside Postgres would hold a snapshot open and could outlast the deadline.
    while not scalar(db, "select pg_try_advisory_lock(hashtext(%s))", [_LOCK]):
        run.pause_if_out_of_time()
        time.sleep(0.2)
    try:
        yield
    finally:
        with suppress(psycopg.OperationalError):  # A lost connection has freed it.
            db.execute("select pg_advisory_unlock(hashtext(%s))", [_LOCK])
