from datetime import timedelta

from chalicelib.core.database import delete_in_batches
from chalicelib.core.run import Run
from chalicelib.profiles.file_deletion import delete_files
from chalicelib.web.operations.exports import storage_key


def prune(run: Run) -> None:
    rt, settings, now = run.rt, run.rt.settings, run.rt.now()
    for table, column, days in (
        ("admin_sessions", "expires_at", 0),
        ("command_requests", "created_at", settings.history_retention_days),
        ("audit_entries", "at", settings.audit_retention_days),
    ):
        cutoff = now - timedelta(days=days)
        run.counts[table] += delete_in_batches(rt.db, table, f"{column} < %s", [cutoff])
    with rt.db.transaction():
        cutoff = now - timedelta(hours=settings.export_retention_hours)
        expired = rt.db.execute("delete from exports where created_at < %s returning id", [cutoff])
        run.counts["exports"] += expired.rowcount
        delete_files(rt, [storage_key(export_id) for (export_id,) in expired])
    run.console.result(f"Deleted {run.counts.total()} old rows.")
