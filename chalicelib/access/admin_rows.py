"""Deletes what the pages and the admin API leave behind."""

from chalicelib.work.retention import delete_older_than
from chalicelib.work.run import Run


def prune(run: Run) -> None:
    delete_older_than(run, "admin_sessions", "expires_at", 0)
    delete_older_than(run, "audit_entries", "at", run.rt.settings.audit_retention_days)
