"""What `db:prune` deletes from this package's tables."""

from chalicelib.work.retention import delete_older_than
from chalicelib.work.run import Run


def prune(run: Run) -> None:
    days = run.rt.settings.token_usage_retention_days
    delete_older_than(run, "api_token_usage_logs", "hour", days)
