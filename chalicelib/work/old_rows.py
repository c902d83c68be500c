"""What `db:prune` deletes from this package's tables."""

from chalicelib.work.retention import delete_older_than
from chalicelib.work.run import Run


def prune(run: Run) -> None:
    days = run.rt.settings.history_retention_days
    delete_older_than(run, "command_runs", "ended_at", days)
    delete_older_than(run, "alerts", "cleared_at", days)
    delete_older_than(run, "alert_notices", "created_at", days)
