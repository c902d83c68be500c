"""What `db:prune` deletes from this package's tables."""

from chalicelib.profiles.creators import delete_abandoned
from chalicelib.work.retention import delete_older_than
from chalicelib.work.run import Run


def prune(run: Run) -> None:
    delete_older_than(run, "import_runs", "finished_at", run.rt.settings.import_retention_days)
    delete_abandoned(run.rt)
