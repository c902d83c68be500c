"""`admin:prune`."""

from chalicelib.access import admin_rows
from chalicelib.actions import exports
from chalicelib.work.retention import delete_older_than
from chalicelib.work.run import Run


def prune(run: Run) -> None:
    admin_rows.prune(run)
    delete_older_than(run, "command_requests", "created_at", run.rt.settings.history_retention_days)
    run.counts["exports"] += exports.delete_expired(run.rt)
    run.console.result(f"Deleted {run.counts.total()} old rows.")
