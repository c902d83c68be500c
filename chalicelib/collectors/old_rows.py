"""What `db:prune` deletes from this package's tables."""

from chalicelib.work.retention import delete_older_than
from chalicelib.work.run import Run


def prune(run: Run) -> None:
    days = run.rt.settings.collector_job_retention_days
    delete_older_than(run, "collector_jobs", "finished_at", days)
    delete_older_than(run, "collector_failures", "failed_at", days)
