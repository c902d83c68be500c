"""What `db:prune` deletes here, and what a wrong clock leaves."""

from chalicelib.core.runtime import Runtime
from chalicelib.work.clock_jumps import Jump
from chalicelib.work.retention import delete_older_than
from chalicelib.work.run import Run


def prune(run: Run) -> None:
    days = run.rt.settings.collector_job_retention_days
    delete_older_than(run, "collector_jobs", "finished_at", days)
    delete_older_than(run, "collector_failures", "failed_at", days)


def take_back(rt: Runtime, jump: Jump) -> None:
    jump.move_back(
        rt,
        "collector_jobs",
        "created_at",
        "lease_expires_at",
        "excluded_until",
        "retry_at",
        "finished_at",
        "needs_browser_until",
        "doubted_until",
    )
    jump.move_back(rt, "collector_failures", "failed_at")
    jump.move_back(rt, "platform_problems", "started_at")
