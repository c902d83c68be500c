"""What `db:prune` and `admin:prune` delete here, and what a wrong clock leaves."""

from chalicelib.core.runtime import Runtime
from chalicelib.work.clock_jumps import Jump
from chalicelib.work.retention import delete_older_than
from chalicelib.work.run import Run


def prune(run: Run) -> None:
    days = run.rt.settings.token_usage_retention_days
    delete_older_than(run, "api_token_usage_logs", "hour", days)


def prune_admin(run: Run) -> None:
    delete_older_than(run, "admin_sessions", "expires_at", 0)
    delete_older_than(run, "audit_entries", "at", run.rt.settings.audit_retention_days)


def take_back(rt: Runtime, jump: Jump) -> None:
    jump.move_back(
        rt,
        "collector_clients",
        "created_at",
        "last_seen_at",
        "window_ends_at",
        "paused_at",
        "suspended_at",
        "retest_at",
        "judged_from",
    )
    jump.move_back(rt, "admin_sessions", "expires_at")
