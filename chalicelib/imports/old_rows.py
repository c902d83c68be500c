"""What `db:prune` deletes here, and what a wrong clock leaves."""

from chalicelib.core.runtime import Runtime
from chalicelib.profiles.creators import delete_abandoned
from chalicelib.work.clock_jumps import Jump
from chalicelib.work.retention import delete_older_than
from chalicelib.work.run import Run


def prune(run: Run) -> None:
    delete_older_than(run, "import_runs", "finished_at", run.rt.settings.import_retention_days)
    delete_abandoned(run.rt)


def take_back(rt: Runtime, jump: Jump) -> None:
    jump.move_back(rt, "import_runs", "created_at", "finished_at")
