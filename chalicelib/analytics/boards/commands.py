"""The commands that build rollups and boards."""

from datetime import date
from functools import partial

from chalicelib.analytics.boards import rollups
from chalicelib.analytics.boards.pipeline import Plan, Step, build
from chalicelib.analytics.boards.refresh import refresh_is_queued, take_requests
from chalicelib.analytics.days import requested_days
from chalicelib.analytics.roster.figures import catch_up
from chalicelib.core.errors import UsageError
from chalicelib.core.runtime import Runtime
from chalicelib.work.run import Run

_MOST_DAYS = 1000


def _run_step(
    step: Step, run: Run, date: date | None, from_: date | None, to: date | None, dry_run: bool
) -> None:
    days = requested_days(run.rt.today(), date, from_, to)
    if len(days) > _MOST_DAYS:
        raise UsageError(f"A range can have {_MOST_DAYS} days at most.")

    def plan() -> Plan:
        return [pair for day in days for pair in _with_input(run.rt, day, step)]

    build(run, plan, dry_run)
    _report(run, "Would write" if dry_run else "Wrote")


rollup_daily_metrics = partial(_run_step, "rollup")
rollup_leaderboards = partial(_run_step, "workspaces")
rollup_global_leaderboards = partial(_run_step, "global")


def _with_input(rt: Runtime, day: date, step: Step) -> Plan:
    if step == "rollup" or rollups.is_current(rt, day):
        return [(day, step)]
    return [(day, "rollup"), (day, step)]


def refresh(run: Run, force: bool) -> None:
    rt = run.rt
    catch_up(rt, run.pause_if_out_of_time)  # So that a reader of the roster seldom has to.
    if not (force or run.cursor or refresh_is_queued(rt)):
        run.console.result("No rebuild is queued. --force rebuilds anyway.")
        return

    def plan() -> Plan:
        steps: tuple[Step, ...] = ("rollup", "workspaces", "global")
        return [(day, step) for day in take_requests(rt) for step in steps]

    build(run, plan)
    rt.db.execute("delete from dashboard_refresh_requests where taken")
    _report(run, "Wrote")


def _report(run: Run, verb: str) -> None:
    rollup_rows, places = run.counts["rollups"], run.counts["places"]
    run.console.result(f"{verb} {rollup_rows} rollups and {places} leaderboard places.")
