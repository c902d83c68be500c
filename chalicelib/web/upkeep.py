from datetime import timedelta

from chalicelib.profiles.file_deletion import delete_files
from chalicelib.web.operations.exports import storage_key
from chalicelib.work.retention import delete_older_than
from chalicelib.work.run import Run


def prune(run: Run) -> None:
    rt, settings = run.rt, run.rt.settings
    delete_older_than(run, "admin_sessions", "expires_at", 0)
    delete_older_than(run, "command_requests", "created_at", settings.history_retention_days)
    delete_older_than(run, "audit_entries", "at", settings.audit_retention_days)
    with rt.db.transaction():
        cutoff = rt.now() - timedelta(hours=settings.export_retention_hours)
        expired = rt.db.execute("delete from exports where created_at < %s returning id", [cutoff])
        run.counts["exports"] += expired.rowcount
        delete_files(rt, [storage_key(export_id) for (export_id,) in expired])
    run.console.result(f"Deleted {run.counts.total()} old rows.")
