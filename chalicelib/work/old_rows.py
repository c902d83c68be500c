"""What `db:prune` deletes here, and what a wrong clock leaves."""

from chalicelib.core.runtime import Runtime
from chalicelib.work.clock_jumps import Jump
from chalicelib.work.retention import delete_older_than
from chalicelib.work.run import Run


def prune(run: Run) -> None:
    days = run.rt.settings.history_retention_days
    delete_older_than(run, "command_runs", "ended_at", days)
    delete_older_than(run, "alerts", "cleared_at", days)
    delete_older_than(run, "alert_notices", "created_at", days)


def take_back(rt: Runtime, jump: Jump) -> None:
    # One that is still running stays as a witness, so that what it goes on to write is taken back.
    ended = "delete from command_runs where started_at >= %s and outcome <> 'running'"
    rt.db.execute(ended, [jump.first])
    jump.move_back(rt, "command_runs", "ended_at")
    jump.move_back(rt, "tasks", "created_at", "run_at", "started_at", "resend_at")
    jump.move_back(rt, "alerts", "started_at", "cleared_at")
