"""What `db:prune` and `admin:prune` delete from this package's tables."""

from chalicelib.work.retention import delete_older_than
from chalicelib.work.run import Run


def prune(run: Run) -> None:
    days = run.rt.settings.token_usage_retention_days
    delete_older_than(run, "api_token_usage_logs", "hour", days)


def prune_admin(run: Run) -> None:
    delete_older_than(run, "admin_sessions", "expires_at", 0)
    delete_older_than(run, "audit_entries", "at", run.rt.settings.audit_retention_days)
