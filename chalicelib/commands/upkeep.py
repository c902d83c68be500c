"""`db:migrate`, `db:prune` and `admin:prune`."""

from chalicelib.access import old_rows as access
from chalicelib.actions import exports
from chalicelib.analytics import old_rows as analytics
from chalicelib.collectors import old_rows as collectors
from chalicelib.core import schema
from chalicelib.imports import old_rows as imports
from chalicelib.planning import old_rows as planning
from chalicelib.platforms.youtube import old_rows as youtube
from chalicelib.work import old_rows as work
from chalicelib.work.clock_jumps import time_for_deleting
from chalicelib.work.retention import delete_older_than
from chalicelib.work.run import Run


def migrate(run: Run) -> None:
    applied = schema.migrate(run.rt.db)
    run.counts["applied"] = len(applied)
    run.console.result(f"Applied {', '.join(applied)}." if applied else "Already up to date.")


def prune(run: Run) -> None:
    for owner in (collectors, access, imports, work, youtube, analytics, planning):
        owner.prune(run)
    run.console.result(f"Deleted {run.counts.total()} old rows.")


def prune_admin(run: Run) -> None:
    access.prune_admin(run)
    delete_older_than(run, "command_requests", "created_at", run.rt.settings.history_retention_days)
    run.counts["exports"] += exports.delete_expired(run.rt, time_for_deleting(run))
    run.console.result(f"Deleted {run.counts.total()} old rows.")
